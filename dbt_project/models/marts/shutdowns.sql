select
    conveyors.conveyor_id,
    listed.start_date,
    arg_min(listed.name, (listed.conveyor_id is null, listed.area is null, listed.name)) as name
from {{ source('raw', 'shutdowns') }} as listed
inner join {{ ref('stg_conveyors') }} as conveyors
    on case
        when listed.conveyor_id is not null then upper(listed.conveyor_id) = conveyors.conveyor_key
        when listed.area is not null then upper(listed.area) = upper(conveyors.area)
        else true
    end
where listed.superseded is null
group by all
order by conveyors.conveyor_id, listed.start_date

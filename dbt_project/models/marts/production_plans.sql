with plans as (
    select distinct
        conveyors.conveyor_id,
        plans.start_date,
        plans.end_date + 1 as stop_date,
        plans.tonnes,
        files.recency
    from {{ source('raw', 'plans') }} as plans
    inner join {{ source('raw', 'loaded_files') }} as files using (file_id)
    inner join {{ ref('stg_conveyors') }} as conveyors
        on upper(plans.conveyor_id) = conveyors.conveyor_key
    where plans.superseded is null and plans.start_date <= plans.end_date
),

-- The periods are cut wherever a newer file's begin or end.
cuts as (
    select distinct
        plans.*,
        unnest([plans.start_date, plans.stop_date, newer.start_date, newer.stop_date]) as cut_date
    from plans
    left join plans as newer
        on
            plans.conveyor_id = newer.conveyor_id and plans.recency < newer.recency
            and plans.start_date < newer.stop_date and plans.stop_date > newer.start_date
),

pieces as (
    select
        *,
        lead(cut_date) over (
            partition by conveyor_id, recency, start_date, stop_date, tonnes order by cut_date
        ) as next_cut_date
    from cuts
    where cut_date between start_date and stop_date
)

select
    pieces.conveyor_id,
    pieces.cut_date as start_date,
    pieces.next_cut_date - 1 as end_date,
    pieces.tonnes
    * ((pieces.next_cut_date - pieces.cut_date) / (pieces.stop_date - pieces.start_date)) as tonnes
from pieces
where
    pieces.next_cut_date is not null and not exists (
        select 1 from plans as newer
        where
            newer.conveyor_id = pieces.conveyor_id and newer.recency > pieces.recency
            and newer.start_date <= pieces.cut_date and newer.stop_date > pieces.cut_date
    )
order by all

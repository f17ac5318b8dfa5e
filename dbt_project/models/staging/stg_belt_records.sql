with listed as (
    select
        belts.*,
        row_number() over (order by files.recency, belts.source_sheet, belts.source_line) as recency
    from {{ source('raw', 'belts') }} as belts
    inner join {{ source('raw', 'loaded_files') }} as files using (file_id)
    where belts.superseded is null
),

-- Each column takes the newest value that is given.
merged as (
    select
        upper(conveyor_id) as conveyor_key,
        install_date,
        upper(section) as section_key,
        arg_max(section, recency) as section,
        arg_max(top_cover_mm, recency) as top_cover_mm,
        arg_max(belt_thickness_mm, recency) as belt_thickness_mm,
        arg_max(removal_date, recency) filter (removal_date >= install_date) as removal_date,
        arg_max(removal_reason, recency) as removal_reason
    from listed
    group by all
)

select
    conveyors.conveyor_key || '@' || merged.install_date as belt_id,
    conveyors.conveyor_id,
    merged.install_date,
    merged.section_key,
    merged.section,
    merged.top_cover_mm,
    merged.belt_thickness_mm,
    if(merged.removal_date <= settings.as_of, merged.removal_date, null) as removal_date,
    if(merged.removal_date > settings.as_of, null, merged.removal_reason) as removal_reason
from merged
inner join {{ ref('stg_conveyors') }} as conveyors using (conveyor_key)
cross join {{ source('raw', 'transform_settings') }} as settings
where merged.install_date <= settings.as_of

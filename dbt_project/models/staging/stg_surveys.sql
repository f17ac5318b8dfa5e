select
    surveys.file_id,
    surveys.survey_number,
    files.path as source_file,
    files.recency,
    surveys.source_sheet,
    coalesce(conveyors.conveyor_id, surveys.conveyor_id) as conveyor_id,
    conveyors.conveyor_key || '@' || surveys.install_date as belt_id,
    surveys.install_date,
    surveys.test_date,
    surveys.section,
    upper(surveys.stated_section) as section_key,
    conveyors.belt_width_mm,
    case
        when surveys.test_date > settings.as_of then 'future_date'
        when conveyors.conveyor_id is null then 'unknown_conveyor'
        when surveys.test_date < surveys.install_date then 'before_install'
    end as excluded_reason
from {{ source('raw', 'surveys') }} as surveys
inner join {{ source('raw', 'loaded_files') }} as files using (file_id)
left join {{ ref('stg_conveyors') }} as conveyors
    on upper(surveys.conveyor_id) = conveyors.conveyor_key
cross join {{ source('raw', 'transform_settings') }} as settings
-- A survey that a run of a past date has not reached is no fault. One dated after its file came is.
where
    surveys.superseded is null
    and (surveys.test_date <= settings.as_of or surveys.test_date > files.arrived_at::date)

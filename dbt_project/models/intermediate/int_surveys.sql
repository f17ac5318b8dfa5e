with with_new_belt as (
    select
        surveys.*,
        coalesce(part.top_cover_mm, whole.top_cover_mm, conveyors.top_cover_mm) as top_cover_mm,
        coalesce(part.belt_thickness_mm, whole.belt_thickness_mm, conveyors.belt_thickness_mm)
            as belt_thickness_mm
    from {{ ref('stg_surveys') }} as surveys
    left join {{ ref('stg_conveyors') }} as conveyors on surveys.conveyor_id = conveyors.conveyor_id
    left join {{ ref('stg_belt_records') }} as whole
        on surveys.belt_id = whole.belt_id and whole.section_key is null
    left join {{ ref('stg_belt_records') }} as part
        on surveys.belt_id = part.belt_id and surveys.section_key = part.section_key
),

profiles as (
    select
        file_id,
        survey_number,
        count(*) as n_readings,
        max(readings.position_mm) as last_position_mm,
        bool_and(readings.measure = 'cover') as is_cover,
        bool_or({{ cover_mm('readings', 'surveys') }} is null) as is_unconverted,
        median(nullif({{ cover_mm('readings', 'surveys') }}, 0)) as median_mm,
        max(nullif({{ cover_mm('readings', 'surveys') }}, 0)) as max_mm
    from {{ source('raw', 'thickness') }} as readings
    inner join with_new_belt as surveys using (file_id, survey_number)
    where surveys.excluded_reason is null
    group by all
),

-- A wrong unit or measure is a fault of the whole sheet, though only some of its surveys show it.
in_context as (
    select
        *,
        arg_min(profiles.median_mm, surveys.test_date) over sheet as first_median_mm,
        arg_max(profiles.median_mm, surveys.test_date) over sheet as last_median_mm,
        max(profiles.max_mm) over sheet as sheet_max_mm,
        lag(profiles.max_mm) over (
            partition by surveys.belt_id, surveys.section order by surveys.test_date, file_id
        ) as previous_max_mm
    from with_new_belt as surveys
    left join profiles using (file_id, survey_number)
    window sheet as (partition by file_id, surveys.belt_id, surveys.section)
)

select
    in_context.file_id,
    in_context.survey_number,
    in_context.source_file,
    in_context.recency,
    in_context.source_sheet,
    in_context.conveyor_id,
    in_context.belt_id,
    in_context.install_date,
    in_context.test_date,
    in_context.section,
    in_context.belt_width_mm,
    in_context.top_cover_mm,
    in_context.belt_thickness_mm,
    case
        when in_context.excluded_reason is not null then in_context.excluded_reason
        when in_context.is_unconverted then 'new_thickness_unknown'
        when
            in_context.n_readings >= 5
            and in_context.last_position_mm <= in_context.belt_width_mm / 10
            then 'positions_not_mm'
        when
            greatest(in_context.median_mm, in_context.first_median_mm) > least(
                in_context.top_cover_mm + settings.cover_tolerance_mm, settings.max_thickness_mm
            )
            then 'thicker_than_new'
        -- A spot check of a deep groove is thin, and true.
        when in_context.n_readings < 3 then null
        -- No cover is over 1.6 inches thick, and no belt runs with 1.6 mm all the way across.
        when
            in_context.max_mm between 0 and 1.6
            and (
                in_context.sheet_max_mm <= 1.6 or in_context.previous_max_mm > 8 * in_context.max_mm
            )
            then 'looks_like_inches'
        when
            in_context.is_cover
            and in_context.first_median_mm < coalesce(in_context.top_cover_mm / 4, 3)
            and in_context.last_median_mm > in_context.first_median_mm + 1
            and in_context.last_median_mm < coalesce(0.9 * in_context.top_cover_mm, 'inf')
            then 'looks_like_wear'
    end as excluded_reason,
    in_context.excluded_reason is null as is_dated_and_known
from in_context
cross join {{ source('raw', 'transform_settings') }} as settings

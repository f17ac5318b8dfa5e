with surveys as (
    select
        *,
        count(*) over (partition by belt_id, test_date) > 1 as shares_its_date
    from {{ ref('int_surveys') }}
),

readings as not materialized (
    select
        surveys.*,
        readings.source_line,
        readings.source_cell,
        readings.position_mm,
        readings.is_bound,
        {{ cover_mm('readings', 'surveys') }} as thickness_mm
    from {{ source('raw', 'thickness') }} as readings
    inner join surveys using (file_id, survey_number)
),

rivals as (
    select
        file_id,
        survey_number,
        belt_id,
        test_date,
        section,
        recency,
        position_mm,
        thickness_mm,
        is_bound,
        count(*) over (partition by file_id, survey_number) as n_readings
    from readings
    where shares_its_date and excluded_reason is null
),

-- Of two equal surveys, the one whose section sorts first is kept.
repeated_surveys as (
    select
        repeat.file_id,
        repeat.survey_number
    from rivals as repeat
    inner join rivals as kept using (belt_id, test_date, position_mm, thickness_mm, is_bound)
    where repeat.section != kept.section
    group by repeat.file_id, repeat.survey_number, kept.file_id, kept.survey_number
    having
        count(*) = min(repeat.n_readings)
        and (count(*) < min(kept.n_readings) or min(kept.section) < min(repeat.section))
    qualify row_number() over (partition by repeat.file_id, repeat.survey_number) = 1
),

corrected_readings as (
    select
        file_id,
        survey_number,
        position_mm
    from rivals
    qualify
        row_number() over (
            partition by belt_id, test_date, section, position_mm
            order by recency desc, survey_number desc
        ) > 1
),

judged as (
    select
        readings.* exclude (excluded_reason),
        case
            when readings.excluded_reason is not null then readings.excluded_reason
            when repeated_surveys.file_id is not null then 'duplicate'
            when corrected_readings.file_id is not null then 'replaced'
            when position_mm not between 0 and readings.belt_width_mm then 'position_off_belt'
            -- A stray reading stays in the rates, as the method asks, unless no belt could give it.
            when
                readings.thickness_mm not between 0
                and least(2 * readings.top_cover_mm, settings.max_thickness_mm)
                then 'impossible_thickness'
            when readings.is_bound then 'bound'
            when readings.thickness_mm = 0 then 'zero'
            when
                least(position_mm, readings.belt_width_mm - position_mm) <= settings.edge_margin_mm
                then 'edge'
        end as excluded_reason
    from readings
    left join repeated_surveys using (file_id, survey_number)
    left join corrected_readings using (file_id, survey_number, position_mm)
    cross join {{ source('raw', 'transform_settings') }} as settings
)

select
    belt_id,
    conveyor_id,
    install_date,
    section,
    test_date,
    position_mm,
    thickness_mm,
    is_bound,
    excluded_reason,
    coalesce(excluded_reason in ('edge', 'bound', 'zero'), true) as use_in_forecast,
    file_id,
    source_file,
    source_sheet,
    source_line,
    source_cell
from judged

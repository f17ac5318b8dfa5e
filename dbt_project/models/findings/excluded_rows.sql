with other_inputs as (
    select
        file_id,
        conveyor_id,
        install_date > settings.as_of as is_unusable
    from {{ source('raw', 'belts') }}
    cross join {{ source('raw', 'transform_settings') }} as settings
    where superseded is null
    union all
    select
        file_id,
        conveyor_id,
        start_date > end_date as is_unusable
    from {{ source('raw', 'plans') }}
    where superseded is null
    union all
    select
        file_id,
        conveyor_id,
        conveyor_id is null and area is not null and not exists (
            select 1 from {{ ref('stg_conveyors') }} as register
            where upper(register.area) = upper(shutdowns.area)
        ) as is_unusable
    from {{ source('raw', 'shutdowns') }} as shutdowns
    where superseded is null
),

counts as (
    select
        file_id,
        count(*) as n_excluded,
        0 as n_misread
    from {{ ref('stg_movements') }}
    where excluded_reason is not null
    group by file_id
    union all
    select
        file_id,
        count(*) as n_excluded,
        0 as n_misread
    from other_inputs
    where
        is_unusable
        or upper(conveyor_id) not in (select conveyor_key from {{ ref('stg_conveyors') }})
    group by file_id
    -- Readings after the as-of date reach no model, so count them all and take off those kept.
    union all
    select
        file_id,
        sum(surveys.n_readings) as n_excluded,
        sum(surveys.n_readings) filter (
            judged.is_dated_and_known and judged.excluded_reason is not null
        ) as n_misread
    from {{ source('raw', 'surveys') }} as surveys
    left join {{ ref('int_surveys') }} as judged using (file_id, survey_number)
    where surveys.superseded is null
    group by file_id
    union all
    select
        file_id,
        -count(*) as n_excluded,
        0 as n_misread
    from {{ ref('int_readings') }}
    where excluded_reason is null
    group by file_id
)

select
    file_id,
    sum(n_excluded)::bigint as rows_excluded,
    coalesce(sum(n_misread), 0)::bigint as rows_misread
from counts
group by file_id

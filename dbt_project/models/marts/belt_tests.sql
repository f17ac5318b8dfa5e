with log as (
    select max(last_end_time) as last_end_time from {{ ref('int_log_days') }}
),

within_log as (
    select
        tests.*,
        lag(tests.test_date) over (partition by tests.belt_id order by tests.test_date)
            as previous_date,
        case
            when tests.grams = 0 then 'no_earlier_movement'
            when
                tests.test_date + to_hours(settings.test_hour)
                > log.last_end_time + to_seconds(settings.log_end_grace_days * 86400)
                then 'after_log_end'
        end as outside_log
    from {{ ref('int_test_tonnage') }} as tests
    cross join {{ source('raw', 'transform_settings') }} as settings
    cross join log
),

-- Holes in the log cut a belt's tests into stretches, with unknown tonnes from one to the next.
in_stretches as (
    select
        *,
        count(*) filter (exists (
            select 1 from {{ ref('movement_log_gaps') }} as gaps
            where
                gaps.start_date < within_log.test_date and gaps.end_date >= within_log.previous_date
        )) over (partition by belt_id order by test_date) as stretch
    from within_log
),

started as (
    select
        *,
        coalesce(
            grams = min(grams) over stretch_tests
            and grams = lead(grams) over (stretch_tests order by test_date),
            false
        ) as is_before_first_tonnes
    from in_stretches
    window stretch_tests as (partition by belt_id, stretch, outside_log)
),

counted as (
    select
        *,
        count(*) filter (outside_log is null and not is_before_first_tonnes)
            over (partition by belt_id, stretch) as stretch_size
    from started
),

-- Only one stretch can share an axis of tonnes: the one with most tests, or the later of equals.
judged as (
    select
        *,
        case
            when outside_log is not null then outside_log
            when stretch != arg_max(stretch, (stretch_size, stretch)) over (partition by belt_id)
                then 'log_gap'
            when is_before_first_tonnes then 'no_tonnes_before_next_test'
        end as unknown_tonnage_reason,
        if(unknown_tonnage_reason is null, grams, null) as known_grams
    from counted
)

select
    belt_id,
    conveyor_id,
    install_date,
    test_date,
    (known_grams - lag(known_grams) over (partition by belt_id order by test_date)) / 1e12
        as throughput_since_previous_mt,
    (known_grams - min(known_grams) over (partition by belt_id)) / 1e12 as cumulative_mt,
    unknown_tonnage_reason,
    min_thickness_mm,
    mean_thickness_mm,
    n_readings
from judged
order by belt_id, test_date

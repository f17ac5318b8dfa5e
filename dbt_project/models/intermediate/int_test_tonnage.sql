with tests as (
    select
        readings.belt_id,
        readings.conveyor_id,
        readings.install_date,
        readings.test_date,
        min(readings.thickness_mm) as min_thickness_mm,
        sum(readings.thickness_mm::decimal(18, 12)) filter (readings.excluded_reason is null)
        / count(*) filter (readings.excluded_reason is null) as mean_thickness_mm,
        count(*) as n_readings
    from {{ ref('int_readings') }} as readings
    where readings.use_in_forecast
    group by all
),

test_days as (
    select distinct
        conveyors.conveyor_number,
        tests.conveyor_id,
        tests.test_date
    from tests
    inner join {{ ref('stg_conveyors') }} as conveyors using (conveyor_id)
),

-- A movement counts in full toward the first test after its start.
whole_days as (
    select
        test_days.conveyor_number,
        test_days.test_date,
        sum(days.grams) as grams,
        sum(days.fines_grams) as fines_grams
    from {{ ref('int_conveyor_days') }} as days
    asof inner join test_days
        on days.conveyor_number = test_days.conveyor_number and days.date < test_days.test_date
    group by all
),

-- Materialized, or every movement is spread over its conveyors before the test days are picked.
tested_routes as materialized (
    select
        routes.route_number,
        test_days.conveyor_number,
        test_days.test_date
    from test_days
    inner join {{ ref('int_routes') }} as routes using (conveyor_number)
),

mornings as (
    select
        tested_routes.conveyor_number,
        tested_routes.test_date,
        sum(kept.grams) as grams,
        sum(kept.fines_grams) as fines_grams
    from {{ ref('int_kept_movements') }} as kept
    inner join tested_routes
        on kept.route_number = tested_routes.route_number and kept.date = tested_routes.test_date
    where kept.is_before_test_hour
    group by all
),

cumulative as (
    select
        test_days.conveyor_id,
        test_days.test_date,
        coalesce(sum(whole_days.grams) over to_date, 0) + coalesce(mornings.grams, 0) as grams,
        coalesce(sum(whole_days.fines_grams) over to_date, 0) + coalesce(mornings.fines_grams, 0)
            as fines_grams,
        coalesce(whole_days.fines_grams, mornings.fines_grams) is not null as names_products
    from test_days
    left join whole_days using (conveyor_number, test_date)
    left join mornings using (conveyor_number, test_date)
    window to_date as (partition by test_days.conveyor_id order by test_days.test_date)
)

select
    tests.*,
    cumulative.grams,
    cumulative.fines_grams,
    cumulative.names_products
from tests
inner join cumulative using (conveyor_id, test_date)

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
    from {{ ref('thickness_readings') }} as readings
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
carried as (
    select
        test_days.conveyor_id,
        test_days.test_date,
        sum(if(days.date < test_days.test_date, days.grams, days.morning_grams)) as grams,
        sum(if(days.date < test_days.test_date, days.fines_grams, days.morning_fines_grams))
            as fines_grams,
        max(if(days.has_product, days.date, null)) as last_product_date
    from test_days
    inner join {{ ref('int_conveyor_days') }} as days
        on test_days.conveyor_number = days.conveyor_number and test_days.test_date >= days.date
    group by all
)

select
    tests.*,
    coalesce(carried.grams, 0) as grams,
    carried.fines_grams,
    carried.last_product_date
from tests
left join carried using (conveyor_id, test_date)

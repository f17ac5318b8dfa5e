-- The readings of the belt whose wear follows tonnes most clearly better than it follows time.
with example as (
    select
        by_tonnes.belt_id,
        by_tonnes.position_mm as steepest_position_mm
    from marts.wear_rates as by_tonnes
    inner join marts.wear_rates as by_time using (belt_id, statistic)
    inner join marts.belts as belts using (belt_id)
    where by_tonnes.statistic = 'max' and by_tonnes.basis = 'throughput' and by_time.basis = 'time'
    -- A line through a few points fits well by luck.
    order by least(belts.n_tests, 6) desc, by_tonnes.r2 - by_time.r2 desc, by_tonnes.belt_id asc
    limit 1
)

select
    readings.belt_id,
    readings.position_mm,
    readings.thickness_mm,
    tests.cumulative_mt,
    date_diff('day', readings.install_date, readings.test_date) / 7 as age_weeks,
    readings.position_mm = example.steepest_position_mm as is_steepest
from marts.thickness_readings as readings
inner join example using (belt_id)
inner join marts.belt_tests as tests using (belt_id, test_date)
where readings.excluded_reason is null and tests.cumulative_mt is not null
order by all

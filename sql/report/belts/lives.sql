-- One row per belt, newest first, with its measured and expected wear.
with carried as (
    select
        belt_id,
        max(cumulative_mt) as surveyed_mt,
        arg_max(min_thickness_mm, test_date) as last_min_mm
    from belt_tests
    group by belt_id
)

select
    belts.*,
    carried.surveyed_mt,
    carried.last_min_mm,
    rates.rate,
    rates.r2,
    predictions.rate_mm_per_mt as expected_rate
from belts
left join carried on belts.belt_id = carried.belt_id
left join wear_rates as rates
    on belts.belt_id = rates.belt_id and rates.statistic = 'max' and rates.basis = 'throughput'
left join wear_predictions as predictions on belts.conveyor_id = predictions.conveyor_id
order by belts.install_date desc

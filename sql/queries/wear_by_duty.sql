-- How fast do belts wear in each duty?
select
    duty_group,
    count(*) as belts,
    count(distinct conveyor_id) as conveyors,
    round(min(rate_mm_per_mt), 3) as slowest_mm_per_mt,
    round(median(rate_mm_per_mt), 3) as median_mm_per_mt,
    round(max(rate_mm_per_mt), 3) as fastest_mm_per_mt
from wear_model_table
group by duty_group
order by median_mm_per_mt desc, duty_group asc

-- How many megatonnes did each conveyor carry in each month?
select
    conveyor_id,
    date_trunc('month', date)::date as month,
    round(sum(tonnes) / 1e6, 4) as mt
from conveyor_throughput
group by all
order by all

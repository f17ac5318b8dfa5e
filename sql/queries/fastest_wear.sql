-- Which belts in service wear fastest, and is that more than their design explains?
select
    belts.conveyor_id,
    belts.install_date,
    round(rates.rate, 3) as mm_per_mt,
    round(rates.std_err, 3) as std_err,
    rates.position_mm,
    round(held_out.predicted_mm_per_mt, 3) as predicted_mm_per_mt,
    held_out.verdict
from belts
inner join wear_rates as rates using (belt_id)
left join wear_model_held_out as held_out using (belt_id)
where belts.in_service and rates.statistic = 'max' and rates.basis = 'throughput'
order by rates.rate desc, belt_id asc

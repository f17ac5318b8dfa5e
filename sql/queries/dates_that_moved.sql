-- Which wear-out dates moved by a week or more in the last 30 days, and why?
select
    as_of,
    conveyor_id,
    wear_out_date_p50,
    moved_days,
    moved_by
from belt_forecast_history
where abs(moved_days) >= 7 and as_of >= (select as_of - 30 from site_info)
order by moved_days, belt_id, as_of

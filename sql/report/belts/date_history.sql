-- Earlier forecasts of the belts in service: the first, the last of each month, and every jump.
select
    history.conveyor_id,
    belt_id,
    history.as_of,
    history.status,
    history.wear_out_date_p10 as p10,
    history.wear_out_date_p50 as p50,
    history.wear_out_date_p90 as p90,
    history.moved_days,
    history.moved_by
from belt_forecast_history as history
inner join belt_forecasts using (belt_id)
qualify
    history.previous_as_of is null
    or abs(history.moved_days) >= 7
    or history.as_of = max(history.as_of) over (
        partition by belt_id, date_trunc('month', history.as_of)
    )
order by history.as_of desc

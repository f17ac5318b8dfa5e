-- Each belt's latest forecast before this night.
select history.*
from belt_forecast_history as history
semi join (
    select
        belt_id,
        max(as_of) as as_of
    from belt_forecast_history
    where as_of < $as_of
    group by belt_id
) as latest on history.belt_id = latest.belt_id and history.as_of = latest.as_of

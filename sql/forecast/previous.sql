-- Each belt's latest forecast. Those of this night and later have just been deleted.
with latest as (
    select
        belt_id,
        max(as_of) as as_of
    from belt_forecast_history
    group by belt_id
)

select history.*
from belt_forecast_history as history
inner join latest on history.belt_id = latest.belt_id and history.as_of = latest.as_of

-- One row per belt in service: its forecast beside the one before, the largest move first.
with earlier as (
    select max(as_of) as previous_run from belt_forecast_history
    where as_of < (select max(as_of) from belt_forecasts)
)

select
    latest.conveyor_id,
    latest.install_date,
    latest.status,
    latest.shutdown,
    latest.moved_days,
    latest.moved_by,
    latest.last_survey_date,
    earlier.previous_run,
    previous.status as previous_status,
    previous.shutdown as previous_shutdown,
    latest.n_surveys > previous.n_surveys as has_new_survey
from belt_forecasts
inner join belt_forecast_history as latest
    on belt_forecasts.belt_id = latest.belt_id and belt_forecasts.as_of = latest.as_of
cross join earlier
left join belt_forecast_history as previous
    on latest.belt_id = previous.belt_id and latest.previous_as_of = previous.as_of
order by abs(latest.moved_days) desc, latest.belt_id asc

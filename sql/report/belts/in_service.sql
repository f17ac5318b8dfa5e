-- One row per forecast belt, most urgent first, then one per conveyor that has none.
select
    conveyors.conveyor_id,
    conveyors.area,
    conveyors.duty,
    conveyors.functional_location,
    conveyors.belt_width_mm,
    conveyors.belt_length_m,
    conveyors.belt_speed_m_s,
    conveyors.belt_strength_kn_m,
    forecasts.* exclude (conveyor_id, status),
    plans.* exclude (belt_id, conveyor_id, install_date, as_of),
    exists(
        select 1 from thickness_readings as readings
        where
            readings.is_bound
            and readings.belt_id = forecasts.belt_id
            and readings.test_date = forecasts.last_survey_date
            and abs(readings.thickness_mm - forecasts.last_min_reading_mm) < 0.01
    ) as last_min_is_bound,
    coalesce(forecasts.status, 'no_forecast') as status
from conveyors
left join belt_forecasts as forecasts on conveyors.conveyor_id = forecasts.conveyor_id
left join replacement_plan as plans on forecasts.belt_id = plans.belt_id
order by forecasts.priority, conveyors.conveyor_id

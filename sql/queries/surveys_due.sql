-- Which belts need a survey within 30 days, and where on them is the cover thinnest?
select
    plans.conveyor_id,
    plans.next_survey_date,
    forecasts.last_survey_date,
    forecasts.last_min_reading_mm,
    forecasts.worst_position_mm,
    forecasts.worst_section
from replacement_plan as plans
inner join belt_forecasts as forecasts using (belt_id)
where plans.next_survey_date <= plans.as_of + 30
order by plans.next_survey_date, forecasts.priority

select
    conveyor_id,
    belt_id,
    date,
    round(cover_mm_p10, 2) as p10,
    round(cover_mm_p50, 2) as p50,
    round(cover_mm_p90, 2) as p90,
    round(site_practice_mm, 2) as site_practice,
    round(steepest_line_mm, 2) as steepest_line
from belt_forecast_curves
order by belt_id, date

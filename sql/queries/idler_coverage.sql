-- On each conveyor, how many idlers are really being watched?
select
    conveyor_id,
    count(*) as idlers,
    count(*) filter (state in ('normal', 'watch', 'alarm') and not is_silent) as assessed,
    count(*) filter (state = 'learning' and not is_silent) as learning,
    count(*) filter (state = 'not_assessed' and not is_silent) as not_assessed,
    count(*) filter (is_silent) as silent,
    max(last_recorded_at) as last_recorded_at
from idler_status
group by conveyor_id
order by conveyor_id

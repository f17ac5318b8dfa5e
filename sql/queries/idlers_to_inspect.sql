-- Which idlers are in watch or alarm, in walking order?
select
    conveyor_id,
    frame,
    idler_id,
    state,
    raised_at,
    reason
from idler_status
where state in ('alarm', 'watch')
order by walking_order

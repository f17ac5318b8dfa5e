-- One row per idler, in walking order. A silent sensor is not a normal idler.
select
    status.idler_id,
    status.conveyor_id,
    status.frame,
    status.functional_location,
    status.is_silent,
    status.reason,
    status.rise_db,
    coalesce(status.raised_at, status.since)::date as raised_on,
    status.last_recorded_at::date as last_recorded_on,
    if(status.is_silent and status.state not in ('alarm', 'watch'), 'silent', status.state)
        as state,
    nullif(
        concat_ws(
            ', ',
            replace(scores.failure_mode, '_', ' '),
            'severity ' || scores.severity,
            scores.side || ' side'
        ),
        ''
    ) as diagnosis
from idler_status as status
left join idler_scores as scores
    on status.recording_id = scores.recording_id and status.state in ('alarm', 'watch')
order by status.walking_order

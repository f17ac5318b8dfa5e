-- One row per idler, in walking order. A silent sensor is not a normal idler.
with specimens as (
    select idler_id from idler_scores
    where conveyor_id is null
    group by idler_id
    having bool_and(is_labelled)
)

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
    case
        when status.state in ('alarm', 'watch') then status.state
        when status.is_silent then 'silent'
        when status.state = 'not_assessed' and specimens.idler_id is not null then 'specimen'
        else status.state
    end as state,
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
left join specimens on status.idler_id = specimens.idler_id
left join idler_scores as scores
    on status.recording_id = scores.recording_id and status.state in ('alarm', 'watch')
order by status.walking_order

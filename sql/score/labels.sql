-- Every labelled recording: by its manifest, or else by the next inspection within $2 days.
-- $1 is the as-of date.
with inspections as (
    select
        idler_key,
        failure_mode,
        severity,
        side,
        date - $2::integer as labels_from,
        -- A recording on the day of a replacement may already be of the new roller.
        date + (action != 'replaced')::integer as labels_until
    from raw.current_inspections
    -- A replacement with no finding labels nothing, but keeps later findings off the old roller.
    where date <= $1 and (failure_mode is not null or action = 'replaced')
),

found as (
    select
        recordings.recording_id,
        inspections.failure_mode,
        inspections.severity,
        inspections.side
    from private.recordings
    inner join inspections
        on
            recordings.idler_key = inspections.idler_key
            and recordings.recorded_at >= inspections.labels_from
            and recordings.recorded_at < inspections.labels_until
    inner join private.alarm_states as states on recordings.recording_id = states.recording_id
    where
        recordings.failure_mode is null
        and states.state != 'not_assessed'
        and not exists (
            select 1 from raw.current_inspections as changes
            where
                changes.idler_key = recordings.idler_key
                and changes.action = 'replaced'
                and changes.date = recordings.recorded_at::date
        )
    qualify row_number() over (
        partition by recordings.recording_id
        order by
            inspections.labels_until, inspections.failure_mode,
            inspections.severity, inspections.side
    ) = 1
),

labels as (
    select
        recording_id,
        failure_mode,
        severity,
        side,
        specimen
    from private.recordings
    union all
    select
        found.*,
        recordings.idler_key as specimen
    from found
    inner join private.recordings on found.recording_id = recordings.recording_id
)

select
    labels.*,
    features.signal_id,
    features.idler_key as idler_id,
    features.rpm
from labels
inner join private.recording_features as features on labels.recording_id = features.recording_id
where lower(labels.failure_mode) != 'unknown' and features.flat_fraction < 0.99
order by features.recorded_at_utc, features.idler_key, features.recording_id

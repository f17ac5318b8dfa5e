-- $1 lists the bearings that are in no catalogue.
with unknown_bearings as (
    select unnest($1::varchar[]) as bearing
)

select
    'no_recent_recordings' as kind,
    'warning' as severity,
    'No idler has sent a recording since ' || max(last_recorded_at)::date
    || ', so their states are that old.' as message,
    'Check whatever delivers batches to inbox/vibration.' as action
from idler_status
having bool_or(is_silent and n_recordings > 0) and bool_and(is_silent or state = 'not_assessed')
union all
select
    'unknown_bearing' as kind,
    'note' as severity,
    'The bearing ' || bearing || ' is not known, so no defect frequency can be named.' as message,
    'Give its geometry under [alarms.bearings] in site.toml.' as action
from unknown_bearings

-- $1 is the as-of date, $2 the site's time zone, $3 the days that make a sensor silent.
insert into idler_status by name
with replaced as (
    select
        idler_key,
        max(date) as replaced_on
    from raw.current_inspections
    where action = 'replaced' and date <= $1
    group by idler_key
),

reporting as (
    select
        idler_key,
        arg_max(idler_id, (recorded_at_utc, idler_id)) as idler_id,
        count(*) as n_recordings,
        max(recorded_at) as last_recorded_at,
        bool_and(failure_mode is not null) as is_all_labelled,
        greatest(
            $3,
            2 * epoch(max(recorded_at) - min(recorded_at)) / 86400
            / nullif(count(*) filter (point = 1) - 1, 0)
        ) as allowed_days,
        max(max(recorded_at)) over () as site_last_recorded_at
    from private.recordings
    group by idler_key
),

series as (
    select
        states.idler_key,
        states.series_id,
        max(states.recorded_at_utc) as last_utc,
        max(states.recorded_at_utc) filter (states.state != 'not_assessed') as assessed_utc
    from private.alarm_states as states
    left join replaced on states.idler_key = replaced.idler_key
    where states.recorded_at >= coalesce(replaced.replaced_on, '-infinity')
    group by states.idler_key, states.series_id
),

-- Each series' last recording, and its last one that could be assessed.
candidates as (
    select
        states.* exclude (state, raised_at_utc),
        -- Only on a known conveyor do running neighbours prove that the belt ran.
        states.has_gone_quiet and states.conveyor_key != '' as may_be_seized,
        if(may_be_seized, 'watch', states.state) as state,
        if(may_be_seized, states.since_utc, states.raised_at_utc) as raised_at_utc,
        max(series.last_utc) over (partition by series.idler_key) as idler_last_utc,
        series.last_utc > idler_last_utc - interval 1 month as is_in_use,
        case
            when states.state = 'alarm' then 2
            when (states.state = 'watch' or may_be_seized) and is_in_use then 1
            else 0
        end as concern
    from private.alarm_states as states
    inner join series on states.series_id = series.series_id
    where states.recorded_at_utc = series.last_utc or states.recorded_at_utc = series.assessed_utc
),

standing as (
    select
        *,
        arg_max(reason, (recorded_at_utc, series_id)) over (partition by idler_key) as last_reason
    from candidates
    qualify row_number() over (
        partition by idler_key
        order by concern desc, recorded_at_utc desc, state = 'not_assessed' asc, series_id asc
    ) = 1
),

described as (
    select
        standing.* exclude (idler_key),
        register.conveyor_id,
        register.frame,
        register.functional_location,
        reporting.last_recorded_at,
        replaced.replaced_on,
        coalesce(register.idler_id, reporting.idler_id) as idler_id,
        coalesce(reporting.n_recordings, 0) as n_recordings,
        register.idler_key is null and reporting.is_all_labelled as is_specimen,
        coalesce($1 - reporting.last_recorded_at::date > reporting.allowed_days, true)
            as is_overdue,
        -- When nothing at all arrives, that is one finding about the site.
        reporting.site_last_recorded_at::date - reporting.last_recorded_at::date
        > reporting.allowed_days and coalesce(standing.concern, 0) = 0 as has_dropped_out
    from private.idler_register as register
    full join reporting on register.idler_key = reporting.idler_key
    left join standing on coalesce(register.idler_key, reporting.idler_key) = standing.idler_key
    left join replaced on coalesce(register.idler_key, reporting.idler_key) = replaced.idler_key
),

padded as (
    select
        *,
        -- Numbers are padded to one width, so that frame 9 comes before frame 10.
        list_transform(
            [conveyor_id, frame, idler_id],
            lambda part: regexp_replace(
                regexp_replace(upper(part), '(\d+)', '00000000\1', 'g'), '0*(\d{9})', '\1', 'g'
            )
        ) as place
    from described
)

select
    idler_id,
    conveyor_id,
    frame,
    functional_location,
    last_recorded_at,
    n_recordings,
    recording_id,
    row_number() over (order by place, idler_id) as walking_order,
    is_overdue and not is_specimen as is_silent,
    case
        when n_recordings = 0 or is_specimen or has_dropped_out then 'not_assessed'
        else coalesce(padded.state, 'learning')
    end as state,
    case
        when is_specimen or has_dropped_out then last_recorded_at
        else coalesce(timezone($2, timezone('UTC', since_utc)), replaced_on)
    end as since,
    if(is_specimen, null, timezone($2, timezone('UTC', raised_at_utc))) as raised_at,
    if(is_specimen, null, rise_db) as rise_db,
    if(is_specimen, null, padded.defect) as defect,
    case
        when n_recordings = 0 then 'Silent: it has never sent a recording.'
        when is_specimen then 'A test specimen: not registered, and every recording is labelled.'
        else concat_ws(
            ' ',
            if(is_overdue, 'Silent: no recording since ' || last_recorded_at::date || '.', null),
            case
                when recording_id is null then 'Replaced on ' || replaced_on || '.'
                when recorded_at_utc < idler_last_utc
                    then format('On {}: {} Now: {}', recorded_at::date, padded.reason, last_reason)
                when not has_dropped_out then padded.reason
            end
        )
    end as reason
from padded

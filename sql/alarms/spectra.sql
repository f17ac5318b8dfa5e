-- The recording that each watch or alarm rests on, and the first normal one of the same roll.
with concerns as (
    select
        idler_status.idler_id,
        inputs.* exclude (idler_id),
        states.series_id
    from idler_status
    inner join private.alarm_inputs as inputs on idler_status.recording_id = inputs.recording_id
    inner join private.alarm_states as states on inputs.recording_id = states.recording_id
    where idler_status.state in ('watch', 'alarm')
),

first_normal as (
    select
        states.series_id,
        arg_min(states.recording_id, states.recorded_at_utc) as recording_id
    from private.alarm_states as states
    inner join concerns on states.series_id = concerns.series_id
    where
        states.state = 'normal'
        and states.recorded_at >= coalesce(concerns.replaced_on, '-infinity')
    group by states.series_id
),

baselines as (
    select
        first_normal.series_id,
        features.spectrum,
        features.envelope_spectrum
    from first_normal
    inner join private.recording_features as features
        on first_normal.recording_id = features.recording_id
)

select
    concerns.idler_id,
    concerns.recording_id,
    concerns.recorded_at,
    concerns.rpm,
    concerns.bearing,
    signals.sample_rate_hz,
    signals.spectrum,
    signals.envelope_spectrum as envelope,
    baselines.spectrum as baseline_spectrum,
    baselines.envelope_spectrum as baseline_envelope
from concerns
inner join raw.signals on concerns.signal_id = signals.signal_id
left join baselines on concerns.series_id = baselines.series_id
order by concerns.idler_id

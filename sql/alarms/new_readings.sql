-- The recordings after each conveyor's checkpoint, in the order that the rules take them.
with readings as (
    select
        inputs.*,
        signals.* exclude (signal_id),
        round(12 * log2(signals.sample_rate_hz))::integer as rate_class,
        round(log2(signals.n_samples))::integer as length_class,
        (md5_number_lower(inputs.idler_key) >> 1)::bigint as idler
    from private.alarm_inputs as inputs
    left join resumed on inputs.conveyor_key = resumed.conveyor_key
    inner join raw.signals on inputs.signal_id = signals.signal_id
    where inputs.recorded_at_utc > coalesce(resumed.through_utc, '-infinity')
)

select
    recording_id,
    conveyor_key,
    idler_key,
    recorded_at_utc,
    recorded_at,
    idler,
    signal_id,
    rate_class,
    rpm as roll_rpm,
    listed_rpm as rpm,
    bearing,
    sample_rate_hz,
    n_samples,
    clipped_fraction,
    flat_fraction,
    rms_g,
    velocity_rms_mm_s,
    envelope_rms_g,
    kurtosis,
    tone_hz,
    tone_db,
    band_rms_g,
    xor(idler, (point * 1000 + rate_class)::bigint * 100 + length_class) as series_id,
    epoch_us(recorded_at_utc) // 1000000 as time_s,
    coalesce(replaced_on - date '0001-01-01', 0) as life,
    coalesce(replaced_on = recorded_at::date, false) as is_changeover,
    failure_mode is not null as is_labelled,
    coalesce(lower(failure_mode) != 'healthy', false) as is_known_fault
from readings
order by conveyor_key, recorded_at_utc, idler_key, point

-- The stored features of the signals in `wanted_signals`.
select
    signal_id,
    sample_rate_hz,
    n_samples,
    signature,
    columns('^e[0-9]+$')
from raw.signals
where signal_id in (select wanted.signal_id from wanted_signals as wanted)

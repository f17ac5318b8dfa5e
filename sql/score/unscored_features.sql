select
    unscored.recording_id,
    unscored.rpm,
    signals.sample_rate_hz,
    signals.n_samples,
    signals.signature,
    columns('^e[0-9]+$')
from raw.signals
inner join unscored on signals.signal_id = unscored.signal_id

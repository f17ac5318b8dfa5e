"""Small fleets with planted faults, from a model that shares nothing with the simulator."""

import numpy as np
from scipy.signal import lfilter

from beltwise_ml.idlers.alarms.indicators import to_readings
from beltwise_ml.idlers.alarms.settings import AlarmSettings
from beltwise_ml.idlers.alarms.tones import strongest_tones
from beltwise_ml.idlers.alarms.tracker import Memory, track
from beltwise_ml.idlers.features.extract import extract_features

RATE_HZ = 8000
N_SAMPLES = 4096
DAY_S = 86_400


def healthy(n_days, n_idlers, seed=0, n_samples=N_SAMPLES):
    """Days x idlers x samples, in g."""
    rng = np.random.default_rng(seed)
    gain = rng.lognormal(0, 0.2, (n_idlers, 1)) * rng.lognormal(0, 0.03, (n_days, n_idlers, 1))
    return 0.1 * gain * lfilter([1], [1, -0.5], rng.normal(size=(n_days, n_idlers, n_samples)))


def impacts(hz=27.0, n_samples=N_SAMPLES):
    """A train of ringing impacts that peak at about 1 g."""
    train = np.zeros(n_samples)
    train[np.arange(50, n_samples, RATE_HZ / hz).astype(int)] = 1
    return lfilter([1], [1, 0.9, 0.9], train)


def ramp(n_days, start, end):
    return np.clip((np.arange(n_days) - start) / (end - start), 0, 1)[:, None]


def readings_of(signals, step_s=DAY_S, stagger_s=0, **fields):
    n_days, n_idlers, n_samples = signals.shape
    rows = signals.reshape(-1, n_samples).astype("f4")
    features = extract_features(rows, RATE_HZ)
    day, idler = np.divmod(np.arange(len(rows)), n_idlers)
    given = {n: np.broadcast_to(v, (n_days, n_idlers)).ravel() for n, v in fields.items()}
    return to_readings(
        vars(features)
        | dict.fromkeys(["rate_class", "life", "is_changeover", "is_labelled", "is_known_fault"], 0)
        | {"series_id": idler + 1, "idler": idler + 1, "rpm": np.nan}
        | {"time_s": 10**9 + day * step_s + idler * stagger_s}
        | {"signal_id": [hash(row.tobytes()) for row in rows]}
        | {
            "tone_db": strongest_tones(
                features.envelope_spectrum, n_samples / RATE_HZ
            ).prominence_db
        }
        | given
    )


def states(signals, **options):
    """A line for each idler: l learning, . normal, w watch, A alarm, - not assessed."""
    verdicts = track(readings_of(signals, **options), Memory(), AlarmSettings()).verdicts
    return [
        "".join("l.wA-"[s] for s in row) for row in verdicts["state"].reshape(len(signals), -1).T
    ]

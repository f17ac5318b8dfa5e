import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltwise_ml.idlers.alarms.bearings import defect_frequencies, find_bearing, match_tone
from beltwise_ml.idlers.alarms.settings import AlarmSettings, Bearing
from beltwise_ml.idlers.alarms.tones import strongest_tones
from beltwise_ml.idlers.alarms.tracker import Memory, track
from beltwise_ml.idlers.features.extract import extract_features
from tests.alarms.fleets import RATE_HZ, healthy, impacts, ramp, readings_of, states


def is_untroubled(line):
    return set(line) <= set("l.")


@pytest.mark.parametrize("n_idlers", [1, 2, 3, 8])
@pytest.mark.parametrize("fault", ["impacts", "louder"])
def test_one_failing_idler_alarms_however_few_its_neighbours(n_idlers, fault):
    signals, growth = healthy(60, n_idlers), ramp(60, 30, 60)
    signals[:, 0] += growth * (3 * impacts() if fault == "impacts" else 3 * signals[:, 0])
    failing, *others = states(signals)
    assert failing[:31] == "l" * 10 + "." * 21
    assert failing[48:] == "A" * 12
    assert all(map(is_untroubled, others))


@pytest.mark.parametrize("n_idlers", [1, 4])
def test_a_slow_fault_does_not_become_the_baseline(n_idlers):
    signals = healthy(600, n_idlers, n_samples=1024)
    signals[:, 0] *= 10 ** (ramp(600, 0, 600) * 10 / 20)
    assert states(signals)[0][500:] == "A" * 100


@pytest.mark.parametrize("stagger_s", [0, 60, 7200])
@pytest.mark.parametrize("n_idlers", [2, 8])
def test_a_change_of_load_on_the_whole_conveyor_raises_nothing(n_idlers, stagger_s):
    load = np.repeat([1, 3, 0.5, 2], 25)[:, None, None]
    feels = np.linspace(0.7, 1, n_idlers)[:, None]
    assert "A" not in "".join(states(healthy(100, n_idlers) * load**feels, stagger_s=stagger_s))


def test_a_listed_change_of_speed_excuses_a_lone_idler():
    rpm = np.repeat([400, 640], 30)[:, None]
    signals = healthy(60, 1) * (rpm[..., None] / 400) ** 2
    assert is_untroubled(states(signals, rpm=rpm)[0])
    assert states(signals)[0].endswith("A")


def test_knocks_raise_no_alarm_but_a_severe_fault_needs_only_two_recordings():
    signals = healthy(50, 2)
    signals[[30, 31, 32, 40], 0] += 15 * impacts(hz=1)
    signals[40:, 1] += 12 * impacts()
    knocked, failed = states(signals)
    assert "A" not in knocked
    assert failed[39:43] == ".wAA"


def test_an_alarm_outlasts_a_lull_and_a_stop_and_then_clears():
    signals = healthy(60, 1)
    signals[[30, 31, 32, 36, 40], 0] += 0.7 * impacts()
    signals[37:40] *= 0.01
    assert states(signals)[0][29:47] == "..wAAAAA---AAAAA.."


def test_a_noisy_run_in_raises_nothing_and_hides_nothing():
    signals = (
        healthy(400, 1, n_samples=1024) * (1 + 3 * np.exp(-np.arange(400) / 25))[:, None, None]
    )
    signals[:40:3, 0] += 4 * impacts(1, 1024)
    signals[390:, 0] += 1.5 * impacts(150, 1024)
    [line] = states(signals, step_s=10)
    assert "A" not in line[:390]
    assert line[393:] == "A" * 7


def test_an_idler_that_is_bad_from_the_start_stands_out_from_its_neighbours():
    signals = healthy(30, 6)
    signals[:, 2] += 3 * impacts()
    lines = states(signals)
    assert lines.pop(2)[5:] == "A" * 25
    assert all(map(is_untroubled, lines))


@pytest.mark.parametrize(
    "spoil",
    [lambda s: s * 0 + 1, lambda s: np.clip(20 * s, -1, 1), lambda s: s * 0.05],
    ids=["flat", "clipped", "stopped"],
)
def test_a_faulty_sensor_or_a_stopped_belt_is_not_assessed(spoil):
    signals = healthy(40, 3)
    signals[20:30] = spoil(signals[20:30])
    assert set(states(signals)) == {"l" * 10 + "." * 10 + "-" * 10 + "." * 10}


def test_a_repeated_signal_is_not_assessed():
    signals = healthy(16, 1)
    signals[12:15] = signals[11]
    assert states(signals)[0][10:] == "..---."


def test_a_severe_fault_cannot_hide_by_clipping():
    signals = healthy(30, 1)
    signals[25:] = np.clip(signals[25:] + 30 * impacts(), -3, 3)
    assert states(signals)[0][24:] == ".wAAAA"


def test_an_idler_that_is_only_louder_than_its_neighbours_gets_its_own_baseline():
    signals = healthy(30, 6)
    signals[:, 2] *= 8
    line = states(signals)[2]
    assert "A" not in line
    assert line[16:] == "." * 14


def test_a_belt_that_was_stopped_at_first_is_learnt_again_once_it_runs():
    signals = healthy(40, 1)
    signals[:6] *= 0.05
    assert is_untroubled(states(signals)[0])


def test_a_replacement_starts_a_new_baseline():
    signals = healthy(60, 1)
    signals[25:40] += 12 * impacts()
    signals[40:] *= 3
    [line] = states(signals, life=(np.arange(60) >= 40)[:, None])
    assert line[39:] == "A" + "l" * 10 + "." * 10


@pytest.fixture(scope="module")
def eventful():
    signals = healthy(50, 5, n_samples=1024) * np.random.default_rng(1).uniform(0.5, 2, (50, 1, 1))
    signals[:, 1] += 6 * ramp(50, 20, 40) * impacts(90, 1024)
    signals[30:33] *= 0.01
    return readings_of(signals)


@settings(max_examples=30)
@given(st.sets(st.integers(1, 49)))
def test_going_on_from_memory_equals_a_replay_so_no_state_sees_the_future(eventful, days):
    memory, pieces = Memory(), []
    for piece in np.split(eventful, 5 * np.array(sorted(days), int)):
        tracked = track(piece, Memory.from_bytes(memory.to_bytes()), AlarmSettings())
        memory, pieces = tracked.memory, pieces + tracked.verdicts.tolist()
    assert pieces == track(eventful, Memory(), AlarmSettings()).verdicts.tolist()


@pytest.mark.parametrize("hz", [8.8, 27.0, 236.0])
def test_the_rate_of_planted_impacts_is_recovered(hz):
    signals = healthy(1, 2, n_samples=16000)[0] + [[0], [2]] * impacts(hz, 16000)
    tones = strongest_tones(extract_features(signals.astype("f4"), RATE_HZ).envelope_spectrum, 2)
    assert tones.prominence_db[0] < 15 < tones.prominence_db[1]
    assert tones.frequency_hz[1] == pytest.approx(hz, rel=0.02)


def test_defect_frequencies_of_a_6205_are_the_published_ones():
    # Case Western Reserve's multiples of shaft speed, with the cage's for a turning outer ring.
    found = defect_frequencies(find_bearing("SKF 6205-2RS/C3", {}), rpm=60)
    assert list(vars(found).values()) == pytest.approx([3.585, 5.415, 4.713, 1 - 0.398], abs=2e-3)


def test_a_site_adds_bearings_and_corrects_ours():
    own = Bearing(balls=8, ball_diameter_mm=10, pitch_diameter_mm=44)
    assert (
        find_bearing("za-2115", {"ZA-2115": own}) == find_bearing("6305 ZZ", {"6305": own}) == own
    )
    assert find_bearing("16205", {}) is find_bearing(None, {}) is None


def test_a_short_recording_cannot_tell_a_race_from_a_harmonic_of_the_roll():
    bearing = find_bearing("6205", {})
    assert [m.part for m in match_tone(32.3, 4, 540, bearing)] == ["outer race"]
    assert [m.part for m in match_tone(34, 0.1, 540, bearing)] == ["outer race", "roll"]

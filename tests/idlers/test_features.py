import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltwise_ml.errors import DataError
from beltwise_ml.idlers.features import spectra
from beltwise_ml.idlers.features.extract import extract_features
from beltwise_ml.idlers.features.signature import BAND_EDGES_HZ, unpack_signatures
from beltwise_ml.idlers.features.wavelets import energy_shares
from benchmarks.idler_diagnosis import pywavelets_shares


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def tone(frequency_hz, rate_hz=20_000, duration_s=2):
    return np.sin(2 * np.pi * frequency_hz * np.arange(rate_hz * duration_s) / rate_hz)


@given(st.integers(16, 5000), st.sampled_from([0, 1, -40]), st.sampled_from([1e-3, 1, 50]))
@settings(max_examples=60)
def test_energies_equal_pywavelets_at_any_length_offset_and_level(n_samples, offset, level):
    windows = offset + level * noise(2, n_samples)
    expected = pywavelets_shares(windows.astype(float))
    np.testing.assert_allclose(energy_shares(windows), expected, rtol=1e-5)


@pytest.mark.parametrize("band", range(16))
def test_bands_are_in_frequency_order(band):
    assert energy_shares(tone((band + 0.5) * 625)[None, :4095]).argmax() == band


def test_a_recording_of_the_papers_length_is_one_window_and_a_longer_one_is_averaged():
    samples = noise(1, 3 * 4095 + 100)
    windows = pywavelets_shares(samples[0, :-100].reshape(3, 4095).astype(float))
    one, averaged = (extract_features(part, 13151.4) for part in (samples[:, :4095], samples))
    np.testing.assert_allclose(one.energy_shares[0], windows[0], rtol=1e-5)
    np.testing.assert_allclose(averaged.energy_shares[0], windows.mean(axis=0), rtol=1e-5)


def test_a_tone_has_its_textbook_levels_whatever_gravity_adds():
    features = extract_features(1 + tone(103)[None], 20_000)
    rms_g = np.sqrt(0.5)
    assert features.mean_g[0] == pytest.approx(1, abs=1e-3)
    assert features.rms_g[0] == pytest.approx(rms_g, rel=1e-3)
    assert features.velocity_rms_mm_s[0] == pytest.approx(9806.65 * rms_g / (2 * np.pi * 103), 1e-2)
    assert features.kurtosis[0] == pytest.approx(1.5, rel=1e-3)
    assert features.crest_factor[0] == pytest.approx(np.sqrt(2), rel=1e-3)
    np.testing.assert_allclose(features.band_rms_g[0], [rms_g] + [0] * 15, atol=1e-3)
    levels_g = spectra.unpack_levels(features.spectrum[0].tobytes())
    assert levels_g.max() == pytest.approx(rms_g, rel=0.05)
    assert spectra.spectrum_hz(20_000)[levels_g.argmax()] == pytest.approx(103, abs=20)


def test_the_envelope_spectrum_finds_the_rate_of_modulation():
    features = extract_features(((1 + 0.5 * tone(37)) * tone(4000))[None], 20_000)
    found_hz = spectra.ENVELOPE_SPECTRUM_HZ[features.envelope_spectrum[0].argmax()]
    assert found_hz == pytest.approx(37, rel=0.01)
    assert features.envelope_rms_g[0] == pytest.approx(0.75, rel=0.01)


def test_flat_and_clipped_signals_show():
    sound = noise(4095)
    features = extract_features(np.stack([sound, sound.clip(-1, 1), 0 * sound + 0.3]), 13151.4)
    np.testing.assert_allclose(features.clipped_fraction, [0, 0.32, 1], atol=0.02)
    np.testing.assert_allclose(features.flat_fraction[[0, 2]], [0, 1])
    assert features.rms_g[2] == 0


def test_the_signature_ignores_gain_and_ends_at_half_the_rate():
    signature = extract_features(noise(1, 4000) * [[1e-4], [30]], 12_000).signature
    assert np.abs(np.diff(signature.astype(int), axis=0)).max() <= 1
    is_present = np.isfinite(unpack_signatures(signature).bands[0])
    np.testing.assert_array_equal(is_present, BAND_EDGES_HZ[:-1] < 6000)


def test_features_do_not_depend_on_the_rest_of_the_batch():
    records = noise(70, 4095)
    together, alone = extract_features(records, 13151.4), extract_features(records[-1:], 13151.4)
    for name, column in vars(together).items():
        np.testing.assert_array_equal(column[-1], getattr(alone, name)[0], name)


@given(st.integers(64, 3000), st.floats(1, 1e6))
@settings(max_examples=40)
def test_any_length_and_rate_gives_finite_levels(n_samples, rate_hz):
    features = extract_features(noise(1, n_samples), rate_hz)
    assert np.isfinite([features.velocity_rms_mm_s, features.envelope_rms_g]).all()


def test_a_few_samples_are_refused():
    with pytest.raises(DataError, match="64 samples"):
        extract_features(noise(1, 63), 1000)

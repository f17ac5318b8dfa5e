import io

import h5py
import nptdms
import numpy as np
import pandas as pd
import pytest
import pyuff
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import wavfile

from beltwise.readers.signals.channels import BadRecording, choose_channel
from beltwise.readers.signals.files import locate, read_channels
from beltwise.readers.signals.waveform import to_waveforms
from beltwise.settings.vibration import VibrationSettings

RATE_HZ = 12800
TIME_S = np.arange(2000) / RATE_HZ
X, Y = np.random.default_rng(1).normal(0, 0.2, (2, len(TIME_S))).round(5)


def read(path, channel=None, rate_hz=None, unit=None, **limits):
    limits = VibrationSettings(**limits)
    found = to_waveforms(
        choose_channel(read_channels(path, limits), channel), rate_hz, unit, limits
    )
    if found.problems[0]:
        raise BadRecording(found.problems[0])
    return found.samples_g[0], found.rate_hz


def csv(columns, **options):
    return pd.DataFrame(columns).to_csv(index=False, **options)


STAMPS = pd.Timestamp("2026-03-01 23:59:59.9") + pd.to_timedelta(TIME_S, "s")
TEXTS = {
    "bare": (csv({0: Y}, header=False), None, RATE_HZ),
    "header": (csv({"accel": Y}), None, RATE_HZ),
    "decimal commas alone": (csv({0: Y}, header=False, sep=";", decimal=","), None, RATE_HZ),
    "semicolons": (csv({"Zeit": TIME_S, "x": X, "y": Y}, sep=";", decimal=","), "Y", None),
    "tabs by number": (csv({0: X, 1: Y}, header=False, sep="\t"), "2", RATE_HZ),
    "number saved as 2.0": (csv({0: X, 1: Y}, header=False), "2.0", RATE_HZ),
    "padded": ("".join(f" {x:10.5f} {y:10.5f}\n" for x, y in zip(X, Y, strict=True)), "2", RATE_HZ),
    "unheaded time": (csv({0: TIME_S, 1: Y}, header=False), None, None),
    "milliseconds": (csv({"Time (ms)": TIME_S * 1e3, "Accel [g]": Y}), "accel", None),
    "time_us": (csv({"time_us": (TIME_S * 1e6).round(), "a": Y}), None, None),
    "unstated milliseconds": (csv({"time": TIME_S * 1e3, "a": Y}), None, RATE_HZ),
    "rounded time": (csv({"t": TIME_S.round(4), "a": Y}), None, None),
    "clock time": (csv({"when": STAMPS, "a": Y}), None, None),
    "counter": (pd.DataFrame({"a": Y}).to_csv(), None, RATE_HZ),
    "pandas numbers": (csv({0: X, 1: Y}), "2", RATE_HZ),
    "preamble": ("Logger 7\nSample rate: 12.8 kHz\n\n" + csv({"x": X, "y": Y}), "y", None),
    "units line": ("t,a\nms,mg\n" + csv({0: TIME_S * 1e3, 1: Y * 1e3}, header=False), None, None),
    "trailing delimiter": ("".join(f"{y};\r\n" for y in Y), None, RATE_HZ),
    "one row": (",".join(map(str, Y)), None, RATE_HZ),
    "quoted commas": (csv({"t": TIME_S, "a": Y}, decimal=","), None, None),
    "quoted commas alone": (csv({"a": Y}, decimal=","), None, RATE_HZ),
    "blank lines after": (csv({"t": TIME_S, "a": Y}) + "\n \n\n", None, None),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(tmp_path, name, encoding):
    text, channel, listed_hz = TEXTS[name]
    (tmp_path / "2026.03.01").write_bytes(text.encode(encoding))
    samples, rate_hz = read(tmp_path / "2026.03.01", channel, listed_hz)
    np.testing.assert_allclose(samples, Y, atol=1e-6)
    assert rate_hz == pytest.approx(RATE_HZ, rel=1e-4)


def write_hdf5(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["x"], file["y"], file["fs"] = X[None], Y[None], [[RATE_HZ]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def write_uff(path, binary=0, func_type=1):
    for name, data in (("x", X), ("y", Y)):
        dataset = pyuff.prepare_58(
            binary=binary, func_type=func_type, id1=name, data=data * 9.80665, x=TIME_S,
            rsp_node=1, rsp_dir=1, ref_node=1, ref_dir=1, abscissa_spacing=1,
            abscissa_spec_data_type=17, ordinate_spec_data_type=12, orddenom_spec_data_type=0,
            ordinate_axis_units_lab="m/s^2",
        )  # fmt: skip
        pyuff.UFF(str(path)).write_sets(dataset, "add")


def write_tdms(path):
    properties = {"wf_increment": 1 / RATE_HZ, "unit_string": "g"}
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment(
            [nptdms.ChannelObject("rig", n, v, properties) for n, v in (("x", X), ("y", Y))]
        )


def write_numpy(path, save, *arrays, **named):
    save(buffer := io.BytesIO(), *arrays, **named)
    path.write_bytes(buffer.getvalue())


BOTH = np.column_stack([X, Y])
BINARIES = {
    "float wav": (lambda p: wavfile.write(p, RATE_HZ, BOTH.astype("f4")), "2"),
    "16-bit wav": (lambda p: wavfile.write(p, RATE_HZ, (BOTH * 2**15).round().astype("i2")), "2"),
    "matlab": (lambda p: scipy.io.savemat(p, {"x": X, "y": Y, "Fs": RATE_HZ}), "y"),
    "matlab struct": (lambda p: scipy.io.savemat(p, {"rig": {"y": Y, "sr": RATE_HZ}}), None),
    "matlab matrix": (lambda p: scipy.io.savemat(p, {"a": BOTH, "fs": RATE_HZ}), "a:2"),
    "matlab 7.3": (write_hdf5, "y"),
    "npy with time": (lambda p: write_numpy(p, np.save, np.stack([TIME_S, Y])), None),
    "npz": (lambda p: write_numpy(p, np.savez, x=X, y=Y, sample_rate=RATE_HZ), "y"),
    "uff": (write_uff, "y"),
    "binary uff": (lambda p: write_uff(p, binary=1), "2"),
    "tdms": (write_tdms, "rig/y"),
}


@pytest.mark.parametrize("name", BINARIES)
def test_binary_formats_carry_rate_and_unit_and_are_rejected_when_cut(tmp_path, name):
    write, channel = BINARIES[name]
    write(path := tmp_path / "signal.dat")
    samples, rate_hz = read(path, channel)
    np.testing.assert_allclose(samples, Y, atol=2e-5)
    assert rate_hz == pytest.approx(RATE_HZ, rel=1e-5)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(BadRecording):
        read(path, channel)


@pytest.mark.parametrize(
    ("unit", "per_g"),
    [("G", 1), ("mg", 1e3), ("m/s²", 9.80665), ("m/s^2", 9.80665), ("m s-2", 9.80665),
     ("mm/s2", 9806.65), ("in/sec/sec", 386.0886)],
)  # fmt: skip
def test_accelerations_become_g(tmp_path, unit, per_g):
    np.save(tmp_path / "a.npy", Y * per_g)
    np.testing.assert_allclose(read(tmp_path / "a.npy", None, RATE_HZ, unit)[0], Y, rtol=1e-5)


def test_velocity_is_differentiated(tmp_path):
    omega = 2 * np.pi * 333
    np.save(tmp_path / "v.npy", 5 * np.sin(omega * TIME_S + 1))
    expected = 5e-3 * omega * np.cos(omega * TIME_S + 1) / 9.80665
    samples, _ = read(tmp_path / "v.npy", None, RATE_HZ, "mm/s")
    np.testing.assert_allclose(samples[20:-20], expected[20:-20], atol=0.01)
    assert np.abs(samples).max() < 1.2 * expected.max()


GOOD = csv({"t": TIME_S, "x": X, "y (g)": Y})
HOLED = np.where(np.arange(len(Y)) == 700, np.nan, Y)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (GOOD, {}, r"names no channel; its signals are 2 \(x\), 3 \(y \(g\)\)"),
        (GOOD, {"channel": "z"}, "no channel 'z'"),
        (GOOD, {"channel": "1"}, "times, a counter or text"),
        (GOOD, {"channel": "y", "rate_hz": 25600}, "12800 Hz, but the manifest says 25600"),
        (GOOD, {"channel": "y", "unit": "m/s2"}, "is in g, but the manifest says m/s2"),
        (GOOD, {"channel": "x", "unit": "volts"}, "the unit 'volts'"),
        (GOOD, {"channel": "x", "max_samples": 1000}, "over the limit of 1,000"),
        (GOOD, {"channel": "x", "max_file_mb": 0.01}, "over the limit of 0.01 MB"),
        (GOOD[: GOOD.rindex(",")], {"channel": "x"}, "cut short"),
        (csv({"a": Y[:100]}), {"rate_hz": RATE_HZ}, "cut short: 100 samples"),
        (csv({"a": Y}), {}, "no sample rate"),
        (csv({"a": HOLED}), {"rate_hz": RATE_HZ}, "first at sample 701"),
        (csv({"a": HOLED}, na_rep="ERR"), {"rate_hz": RATE_HZ}, "first at sample 701"),
        (csv({"a": np.roll(HOLED, -700)}, na_rep="nan"), {"rate_hz": RATE_HZ}, "at sample 1$"),
        (csv({"a": np.nan_to_num(HOLED, nan=9.9e37)}), {"rate_hz": RATE_HZ}, "values beyond"),
        (csv({"t": TIME_S + (TIME_S > 0.1), "a": Y}), {}, "gaps or uneven steps"),
        ("Dear all,\nthe logger was off.", {}, "no columns of numbers"),
        ("", {}, "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_what_cannot_be_used_says_why(tmp_path, text, options, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(BadRecording, match=message):
        read(tmp_path / "a.csv", **options)


def test_a_spectrum_is_not_taken_for_a_waveform(tmp_path):
    write_uff(tmp_path / "a.uff", func_type=2)
    with pytest.raises(BadRecording, match="not a time waveform"):
        read(tmp_path / "a.uff", "y")


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", Y.astype(object))
    with pytest.raises(BadRecording, match="allow_pickle"):
        read(tmp_path / "a.npy", None, RATE_HZ)


def test_a_small_file_that_unpacks_past_the_limit_is_rejected(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", np.zeros(500_000))
    scipy.io.savemat(tmp_path / "a.mat", {"a": np.zeros(500_000)}, do_compression=True)
    for name in ("a.npz", "a.mat"):
        with pytest.raises(BadRecording, match="more than 125,000 values"):
            read(tmp_path / name, None, RATE_HZ, max_file_mb=1)


def test_hdf5_data_kept_in_another_file_is_not_followed(tmp_path):
    Y.tofile(tmp_path / "elsewhere")
    with h5py.File(tmp_path / "a.mat", "w") as file:
        file.create_dataset("y", Y.shape, "f8", external=[(tmp_path / "elsewhere", 0, Y.nbytes)])
    with pytest.raises(BadRecording, match="holds no signal"):
        read(tmp_path / "a.mat", None, RATE_HZ)


def test_no_path_leads_out_of_the_inbox(tmp_path):
    inbox = tmp_path.resolve() / "inbox"
    (inbox / "b").mkdir(parents=True)
    (inbox / "b" / "link").symlink_to(tmp_path)
    assert locate(inbox, "b", r"raw\..\day 1\a.wav") == "b/day 1/a.wav"
    assert locate(inbox, "b", "../c/a.wav") == "c/a.wav"
    for name in ("../../a", r"..\..\inbox2\a", str(tmp_path / "a"), r"C:\a", "link/a"):
        with pytest.raises(BadRecording):
            locate(inbox, "b", name)


@settings(max_examples=60)
@given(
    st.sampled_from([b"", b"RIFF", b"\x93NUMPY", b"PK\x03\x04", b"MATLAB", b"1,2\n"]), st.binary()
)
def test_any_bytes_give_a_message_and_no_crash(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any.bin"
    path.write_bytes(start + rest)
    with pytest.raises(BadRecording):
        read(path, None, RATE_HZ)


def test_a_real_three_axis_export(shared):
    samples, rate_hz = read(shared / "data/reference/FormaOnda2.csv", "Vertical")
    assert (len(samples), samples[0]) == (16384, pytest.approx(-0.3736626))
    assert rate_hz == pytest.approx(1 / 7.491093924208e-05, rel=1e-5)

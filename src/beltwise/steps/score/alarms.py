"""The alarms that need no labels: a state for each recording, and each idler's status."""

from dataclasses import asdict
from datetime import date
from typing import Any

import pyarrow as pa

from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.steps.score.alarm_states import update_states
from beltwise.steps.vibration.history import set_window
from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.store import Connection, open_store, read_sql, replace_rows, transaction
from beltwise_ml.idlers.alarms.bearings import defect_frequencies, find_bearing
from beltwise_ml.idlers.alarms.settings import AlarmSettings
from beltwise_ml.idlers.features.spectra import ENVELOPE_SPECTRUM_HZ, spectrum_hz, unpack_levels


def assess(site: Site, as_of: date) -> StepResult:
    settings = site.settings.alarms
    with open_store(site) as store:
        # Committed first, since the readings are streamed through a second connection.
        set_window(store, site, as_of)
        with transaction(store):
            n_new = update_states(store, settings)
            _replace_status(store, site, as_of)
            replace_rows(store, "idler_spectra", _spectra(store, settings))
            replace_issues(store, "alarms", _findings(store, settings))
        [(n_recordings, n_alarms, n_watches)] = store.execute(
            "select sum(n_recordings), count(*) filter (state = 'alarm'), "
            "count(*) filter (state = 'watch') from idler_status"
        ).fetchall()
    if not n_recordings:
        return StepResult("no vibration recordings", skipped=True)
    return StepResult(f"{n_new:,} assessed, {n_alarms:,} in alarm, {n_watches:,} on watch")


def _replace_status(store: Connection, site: Site, as_of: date) -> None:
    zone, silent_days = site.settings.timezone, site.settings.alarms.silent_after_days
    store.execute("delete from idler_status")
    store.execute(read_sql("alarms/status"), [as_of, zone, silent_days])


def _spectra(store: Connection, settings: AlarmSettings) -> pa.Table:
    rows = []
    for found in store.sql(read_sql("alarms/spectra")).to_arrow_table().to_pylist():
        lines_hz = {
            "spectrum": spectrum_hz(found["sample_rate_hz"]),
            "envelope": ENVELOPE_SPECTRUM_HZ,
        }
        for kind, frequency_hz in lines_hz.items():
            baseline = found[f"baseline_{kind}"]
            rows.append(
                {name: found[name] for name in ("idler_id", "recording_id", "recorded_at")}
                | {"kind": kind, "frequency_hz": frequency_hz}
                | {"amplitude_g": unpack_levels(found[kind])}
                | {"baseline_g": unpack_levels(baseline) if baseline else None}
                | _frequencies(found["rpm"], found["bearing"], settings)
            )
    return pa.Table.from_struct_array(pa.array(rows)) if rows else pa.table({})


def _frequencies(rpm: float | None, bearing: str | None, settings: AlarmSettings) -> dict[str, Any]:
    if not rpm:
        return {}
    geometry = find_bearing(bearing, settings.bearings)
    return {"roll_hz": rpm / 60} | (asdict(defect_frequencies(geometry, rpm)) if geometry else {})


def _findings(store: Connection, settings: AlarmSettings) -> pa.Table:
    named = store.execute("select distinct bearing from idlers where bearing != ''").fetchall()
    unknown = sorted(name for (name,) in named if find_bearing(name, settings.bearings) is None)
    found = store.sql(read_sql("alarms/findings"), params=[unknown])
    return found.to_arrow_table()

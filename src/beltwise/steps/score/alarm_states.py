"""Bringing each recording's alarm state up to date, from each conveyor's last checkpoint."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from beltwise.warehouse.store import Connection, append_rows, read_sql
from beltwise_ml.idlers.alarms import reasons
from beltwise_ml.idlers.alarms.indicators import FEATURES, to_readings
from beltwise_ml.idlers.alarms.records import Cause, Records, State
from beltwise_ml.idlers.alarms.settings import AlarmSettings
from beltwise_ml.idlers.alarms.tracker import RULES_DIGEST, Memory, track

_ROWS_AT_ONCE = 100_000
_KEPT = ("recording_id", "conveyor_key", "idler_key", "series_id", "recorded_at_utc", "recorded_at")
_EVIDENCE = (
    *("sample_rate_hz", "n_samples", "tone_hz", "tone_db"),
    *("roll_rpm", "bearing", "clipped_fraction"),
)


def update_states(store: Connection, settings: AlarmSettings) -> int:
    """Assess what is new, and again what follows a change. Call it inside a transaction."""
    key = RULES_DIGEST + settings.model_dump_json(exclude={"silent_after_days"})
    store.execute("delete from private.alarm_checkpoints where settings_key != ?", [key])
    store.execute(read_sql("alarms/running_checksums"))
    store.execute(read_sql("alarms/rewind"))
    resumed = store.sql(
        "select conveyor_key, max(through_utc) as through_utc, "
        "arg_max(memory, through_utc) as memory from private.alarm_checkpoints group by all"
    ).to_arrow_table()
    memories = {row["conveyor_key"]: row["memory"] for row in resumed.to_pylist()}
    moved: dict[str, bytes] = {}
    n_new = 0
    for rows in _new_readings(store, resumed.drop_columns("memory")):
        verdicts = _track(rows, memories, moved, settings)
        append_rows(store, "private.alarm_states", _states(rows, verdicts, settings))
        n_new += len(rows)
    if moved:
        saved = {"conveyor_key": list(moved), "memory": list(moved.values())}
        store.register("memories", pa.table(saved | {"settings_key": [key] * len(moved)}))
        store.execute(read_sql("alarms/save_checkpoints"))
        store.unregister("memories")
    return n_new


def _new_readings(store: Connection, resumed: pa.Table) -> Iterator[pa.Table]:
    """Stream them in pieces that never part one conveyor's readings of one second."""
    with store.cursor() as reader:
        reader.register("resumed", resumed)
        stream = reader.sql(read_sql("alarms/new_readings")).to_arrow_reader(_ROWS_AT_ONCE)
        held = stream.schema.empty_table()
        for batch in stream:
            rows = pa.concat_tables([held, pa.table(batch)])
            is_last = [pc.equal(rows[name], rows[name][-1]) for name in ("conveyor_key", "time_s")]
            cut = pc.index(pc.and_(*is_last), True).as_py()
            held = rows[cut:]
            if cut:
                yield rows[:cut]
        if len(held):
            yield held


def _track(
    rows: pa.Table, resumed: dict[str, bytes], moved: dict[str, bytes], settings: AlarmSettings
) -> Records:
    columns = {name: rows[name].to_numpy() for name in FEATURES if name != "band_rms_g"}
    bands = np.frombuffer(b"".join(rows["band_rms_g"].to_pylist()), "<f4").reshape(len(rows), -1)
    readings = to_readings(columns | {"band_rms_g": bands})
    conveyors = pc.run_end_encode(rows["conveyor_key"].combine_chunks())
    spans = pairwise([0, *conveyors.run_ends.to_pylist()])
    verdicts = []
    for conveyor, (first, last) in zip(conveyors.values.to_pylist(), spans, strict=True):
        saved = moved.get(conveyor) or resumed.get(conveyor)
        tracked = track(
            readings[first:last], Memory.from_bytes(saved) if saved else Memory(), settings
        )
        moved[conveyor] = tracked.memory.to_bytes()
        verdicts.append(tracked.verdicts)
    return np.concatenate(verdicts)


def _states(rows: pa.Table, verdicts: Records, settings: AlarmSettings) -> pa.Table:
    is_concern = np.isin(verdicts["state"], [State.WATCH, State.ALARM])
    is_finding = np.isin(verdicts["cause"], reasons.FINDINGS)
    texts, defects = np.full((2, len(rows)), None, dtype=object)
    routine = (verdicts[name][~is_finding].tolist() for name in ("state", "cause", "count"))
    explain = cache(partial(reasons.explain_routine, settings=settings))
    texts[~is_finding] = list(map(explain, *routine))
    found = rows.select(_EVIDENCE).filter(is_finding).to_pylist()
    for row, evidence in zip(np.flatnonzero(is_finding), found, strict=True):
        explained = reasons.explain_finding(verdicts[row], reasons.Evidence(**evidence), settings)
        texts[row], defects[row] = explained.reason, explained.defect
    return pa.table(
        {name: rows[name] for name in _KEPT}
        | {
            "state": pa.array([state.name.lower() for state in State]).take(verdicts["state"]),
            "since_utc": verdicts["since_s"].astype("datetime64[s]"),
            "raised_at_utc": pa.array(
                verdicts["raised_s"].astype("datetime64[s]"), mask=~is_concern
            ),
            "has_gone_quiet": verdicts["cause"] == Cause.GONE_QUIET,
            "rise_db": pa.array(verdicts["rise_db"], mask=~is_finding),
            "reason": pa.array(texts, pa.string()),
            "defect": pa.array(defects, pa.string()),
        }
    )

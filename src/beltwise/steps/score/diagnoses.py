"""Diagnosing the recordings that the current model has not seen, a batch at a time."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING

from beltwise.progress import progress
from beltwise.warehouse.store import Connection, append_rows, read_sql

if TYPE_CHECKING:
    from beltwise_ml.idlers.diagnoser import Diagnoser

_BATCH_ROWS = 4096


def diagnose_new(
    store: Connection, version: str, get_model: Callable[[], Diagnoser], as_of: date
) -> int:
    """Return how many were diagnosed. Call it inside a transaction."""
    # Reading streams through a connection of its own, since writing would end the stream.
    with store.cursor() as reader:
        unscored = f"create temp table unscored as {read_sql('score/unscored')}"
        [(count,)] = reader.execute(unscored, [version]).fetchall()
        if count == 0:
            return 0
        model = get_model()
        store.execute("create temp table fresh_diagnoses as from private.idler_diagnoses limit 0")
        features = reader.sql(read_sql("score/unscored_features"))
        with progress("diagnosing recordings", count) as advance:
            for batch in features.to_arrow_reader(_BATCH_ROWS):
                recordings = batch.to_pandas()
                diagnoses = recordings[["recording_id", "rpm"]].join(model.predict(recordings))
                append_rows(store, "fresh_diagnoses", diagnoses.assign(model_version=version))
                advance(len(batch))
    store.execute(read_sql("score/keep_replaced"), [as_of])
    store.execute(read_sql("score/swap_diagnoses"))
    return int(count)

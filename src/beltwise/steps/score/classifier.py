"""Keeping the idler classifier in step with the labels, and diagnosing what it has not seen."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from beltwise.progress import progress
from beltwise.site import Site
from beltwise.steps.score.diagnoses import diagnose_new
from beltwise.steps.vibration.waveforms import load_waveform
from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.models import delete_model, fingerprint, load_model, save_model
from beltwise.warehouse.store import (
    Connection,
    append_rows,
    open_store,
    read_sql,
    replace_rows,
    transaction,
)
from beltwise_ml.idlers.labels import LABEL_COLUMNS, classes_of

if TYPE_CHECKING:
    from beltwise_ml.idlers.features.spectra import Floats
    from beltwise_ml.idlers.labels import Ints
    from beltwise_ml.idlers.training import Training

MODEL_NAME = "idler_diagnosis"

_MODEL_TABLES = ("classes", "scores", "confusion", "bands", "figures")


def classify(site: Site, as_of: date) -> str:
    """Retrain if the labels or settings have changed, diagnose, and say what was done."""
    settings = site.settings.idlers
    with open_store(site) as store:
        _forget_the_future(store, as_of)
        asked = [as_of, settings.inspection_label_days]
        labels = store.execute(read_sql("score/labels"), asked).df()
        if why_not := _why_no_classifier(labels):
            with transaction(store):
                _retire_model(store)
            return f"no faults named: {why_not}"
        digest = fingerprint(labels, settings)
        stored = load_model(store, MODEL_NAME)
        if stored and stored.fingerprint == digest:
            with transaction(store):
                count = diagnose_new(store, stored.version, lambda: stored.model, as_of)
            return f"{count:,} diagnosed by model {stored.version}"
    return _retrain(site, labels, digest, as_of)


def _why_no_classifier(labels: pd.DataFrame) -> str | None:
    if labels.empty:
        return "no recording is labelled"
    names = classes_of(labels[LABEL_COLUMNS].drop_duplicates())[0].names
    return f"every label is {names[0]}, and two classes are needed" if len(names) < 2 else None


def _retrain(site: Site, labels: pd.DataFrame, digest: str, as_of: date) -> str:
    from beltwise.steps.score.tables import model_row, model_tables

    training = _train(site, labels)
    version = digest[:12]
    tables = model_tables(training, version)
    with open_store(site) as store, transaction(store):
        count = diagnose_new(store, version, lambda: training.model, as_of)
        save_model(store, MODEL_NAME, digest, version, training.model)
        store.execute("update idler_models set is_current = false")
        store.execute("delete from idler_models where model_version = ?", [version])
        append_rows(store, "idler_models", model_row(training, version, as_of))
        for name in _MODEL_TABLES:
            replace_rows(store, f"idler_model_{name}", tables[name])
        _note_issues(store)
    return (
        f"trained {training.champion} on {training.n_recordings:,} labelled recordings; "
        f"{count:,} diagnosed by model {version}"
    )


def _train(site: Site, labels: pd.DataFrame) -> Training:
    from beltwise_ml.idlers.training import METHODS, choose_recordings, train

    chosen = labels.iloc[choose_recordings(labels, site.settings.idlers)]
    with open_store(site) as store:
        store.register("wanted_signals", chosen[["signal_id"]])
        features = store.execute(read_sql("score/label_features")).df()
    labelled = chosen.merge(features, on="signal_id", how="left")

    def load(rows: Ints) -> Iterator[tuple[int, Floats]]:
        for row in rows:
            samples_g = load_waveform(site, int(labelled["signal_id"].iloc[row]))
            if samples_g is not None:
                yield row, samples_g

    with progress("comparing idler classifiers", len(METHODS)) as advance:
        return train(labelled, load, site.settings.idlers, advance)


def _retire_model(store: Connection) -> None:
    delete_model(store, MODEL_NAME)
    store.execute("update idler_models set is_current = false")
    store.execute("delete from private.idler_diagnoses")
    for name in _MODEL_TABLES:
        store.execute(f"delete from idler_model_{name}")
    _note_issues(store)


def _note_issues(store: Connection) -> None:
    replace_issues(store, "score", store.execute(read_sql("score/issues")).df())


def _forget_the_future(store: Connection, as_of: date) -> None:
    """A run for a past date starts from a copy of the store, which may know later things."""
    store.execute("delete from private.replaced_diagnoses where replaced_on > ?", [as_of])
    store.execute("delete from idler_models where trained_as_of > ? and not is_current", [as_of])

"""Wear rates predicted from design, for the site's conveyors or for any others."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from beltwise.errors import BeltwiseError
from beltwise.site import Site
from beltwise.steps.train.tables import MODEL_NAME
from beltwise.warehouse.models import StoredModel, load_model
from beltwise.warehouse.published import open_published
from beltwise.warehouse.store import open_store
from beltwise_ml.wear.predictors import CONVEYOR

if TYPE_CHECKING:
    from beltwise_ml.wear.model import WearModel


def prediction_rows(model: WearModel, version: str, conveyors: pd.DataFrame) -> pd.DataFrame:
    """The columns of `wear_predictions`."""
    rows = model.predict_range(conveyors).assign(model_version=version)
    rows.insert(0, CONVEYOR, conveyors[CONVEYOR])
    return rows


def predict_register(site: Site, register: pd.DataFrame) -> pd.DataFrame:
    """Predict with the site's model, for each row of a register.

    A register does not say what is carried. Where `percent_fines` is not given, a conveyor that
    the site already has takes its own.
    """
    if not _exported(site).exists():
        raise BeltwiseError(
            f"{site.root} has no wear model. `beltwise run` trains one, or says why it cannot."
        )
    version, _, saved = _exported(site).read_bytes().partition(b"\n")
    with open_published(site) as published:
        fines = published.execute(
            "select upper(conveyor_id), percent_fines from conveyors"
        ).fetchall()
    if CONVEYOR not in register:
        register = register.assign(conveyor_id=register.index)
    keys = register[CONVEYOR].astype(str).str.strip().str.upper()
    own_fines = keys.map(pd.Series(dict(fines), dtype=float))
    given = register.get("percent_fines", own_fines)
    register = register.assign(percent_fines=given.where(given.notna(), own_fines))
    stored = StoredModel("", version.decode(), saved)
    return prediction_rows(stored.model, stored.version, register)


def export_model(site: Site) -> None:
    """Copy the model out of the store, so that predicting neither blocks a run nor waits."""
    with open_store(site) as store:
        stored = load_model(store, MODEL_NAME)
    if stored is None:
        _exported(site).unlink(missing_ok=True)
        return
    draft = _exported(site).with_suffix(".draft")
    draft.write_bytes(stored.version.encode() + b"\n" + stored.saved)
    draft.replace(_exported(site))


def _exported(site: Site) -> Path:
    """The model's version on one line, and then the model."""
    return site.state / "wear-rate.model"

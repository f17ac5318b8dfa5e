"""Wear rates predicted from design, for the site's conveyors or for any others."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from beltwise.errors import BeltwiseError
from beltwise.site import Site
from beltwise.warehouse.models import StoredModel
from beltwise.warehouse.published import open_published
from beltwise_ml.wear.predictors import CONVEYOR

if TYPE_CHECKING:
    from beltwise_ml.wear.model import WearModel


def prediction_rows(model: WearModel, version: str, conveyors: pd.DataFrame) -> pd.DataFrame:
    """The columns of `wear_predictions`."""
    rows = model.predict_range(conveyors).assign(model_version=version)
    rows.insert(0, CONVEYOR, conveyors[CONVEYOR])
    return rows


def predict_register(site: Site, register: pd.DataFrame) -> pd.DataFrame:
    """Predict with the site's published model, for each row of a register.

    A register does not say what is carried. Where `percent_fines` is not given, a conveyor that
    the site already has takes its own.
    """
    with open_published(site) as published:
        saved = published.execute(
            "select model_version, skops_file from wear_model_saved"
        ).fetchall()
        if not saved:
            raise BeltwiseError(f"{site.root} has no wear model. `beltwise status` says why.")
        fines = published.execute(
            "select upper(conveyor_id), percent_fines from conveyors"
        ).fetchall()
    if CONVEYOR not in register:
        register = register.assign(conveyor_id=register.index)
    own_fines = register[CONVEYOR].astype(str).str.strip().str.upper().map(dict(fines))
    given = register.get("percent_fines", own_fines)
    register = register.assign(percent_fines=given.where(given.notna(), own_fines))
    stored = StoredModel("", *saved[0])
    return prediction_rows(stored.model, stored.version, register)

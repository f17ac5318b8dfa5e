"""Summaries of the modelling table (Webb et al. 2020, table 1 and figures 6 to 8)."""

import pandas as pd

from beltwise_ml.wear.predictors import CONVEYOR, DUTY, NUMERIC


def duty_counts(belts: pd.DataFrame) -> pd.DataFrame:
    by_duty = belts.groupby(DUTY, dropna=False)[CONVEYOR]
    return by_duty.agg(n_conveyors="nunique", n_belts="size").reset_index()


def belt_counts(belts: pd.DataFrame) -> pd.DataFrame:
    counts = belts[CONVEYOR].value_counts().value_counts().sort_index()
    return pd.DataFrame({"n_belts": counts.index, "n_conveyors": counts.to_numpy()})


def correlations(belts: pd.DataFrame) -> pd.DataFrame:
    matrix = belts[NUMERIC].corr().rename_axis("variable").reset_index()
    return matrix.melt("variable", var_name="other_variable", value_name="correlation")


def predictors_by_duty(belts: pd.DataFrame) -> pd.DataFrame:
    values = belts.melt(DUTY, NUMERIC).groupby([DUTY, "variable"], dropna=False)["value"]
    return values.agg(n_belts="count", minimum="min", median="median", maximum="max").reset_index()

"""Running R's randomForest and ranger on Beltwise's table and folds."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from beltwise_ml.wear.predictors import CONVEYOR, STD_ERR, TARGET, predictor_table
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation.dataset import Dataset
from beltwise_ml.wear.validation.folds import deal_folds


def dataset(belts: pd.DataFrame) -> Dataset:
    return Dataset.of(predictor_table(belts), belts[TARGET], belts[CONVEYOR], belts[STD_ERR])


def run_r(job: str, data: Dataset, settings: WearModelSettings) -> list[float]:
    """The numbers that one job of wear_peers.R prints."""
    deals = {n: deal_folds(data, settings.folds, n, settings.seed) for n in range(settings.repeats)}
    with tempfile.TemporaryDirectory() as folder:
        data.predictors.to_csv(Path(folder, "predictors.csv"), index=False, na_rep="NA")
        pd.Series(data.target).to_csv(Path(folder, "target.csv"), index=False)
        pd.DataFrame(deals).to_csv(Path(folder, "folds.csv"), index=False)
        script, sizes = Path(__file__).with_suffix(".R"), (settings.trees, settings.tuning_trees)
        command = ["Rscript", str(script), job, folder, *map(str, sizes)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(line) for line in printed.split()]

"""`beltwise evaluate`: the wear paper's evaluation framework, on any table."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from beltwise.cli.frames import print_csv, print_table
from beltwise.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from beltwise_ml.wear.evaluation import Evaluation
    from beltwise_ml.wear.settings import WearModelSettings

_SETTINGS = ("folds", "repeats", "trees", "seed")
_SAVED_TABLES = ("scores", "comparisons", "importance", "tuning", "fold_scores")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from beltwise_ml.wear.settings import WearModelSettings

    parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, Excel or Parquet")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the number to predict")
    parser.add_argument(
        "--group", metavar="COLUMN", required=True, help="rows that share it are held out together"
    )
    for option, purpose in (
        ("--predictors", "predict from these alone; default: every other column"),
        ("--exclude", "do not predict from these"),
        ("--category", "these hold labels, even if they look like numbers"),
    ):
        parser.add_argument(
            option, metavar="COLUMN", nargs="+", action="extend", default=[], help=purpose
        )
    for name in _SETTINGS:
        field = WearModelSettings.model_fields[name]
        purpose = f"{field.description} Default: {field.default}."
        parser.add_argument(f"--{name}", metavar="N", type=int, default=field.default, help=purpose)
    parser.add_argument(
        "--decimal-mark", choices=("point", "comma"), help="if the file leaves it open"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        help="also write the full tables here, as CSV",
    )


def run(args: argparse.Namespace) -> int:
    from beltwise.progress import progress
    from beltwise_ml.errors import DataError
    from beltwise_ml.wear.evaluation import check_columns, evaluate

    settings, table = _settings(args), _read(args)
    unused = {args.target, args.group, *args.exclude}
    predictors = args.predictors or [name for name in table.columns if name not in unused]
    if args.output:
        _check_output(args.output)
    try:
        check_columns(table, [*args.exclude, *args.category])
        with progress("testing models", settings.folds * settings.repeats) as advance:
            evaluation = evaluate(
                table,
                target=args.target,
                group=args.group,
                predictors=predictors,
                settings=settings,
                advance=advance,
            )
    except DataError as error:
        raise UsageError(f"{args.file.name}: {error}") from None
    _show(evaluation, table, args)
    for name in _SAVED_TABLES if args.output else ():
        with (args.output / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            print_csv(getattr(evaluation, name), file)
    return 0


def _settings(args: argparse.Namespace) -> WearModelSettings:
    from pydantic import ValidationError

    from beltwise_ml.wear.settings import WearModelSettings

    try:
        return WearModelSettings(**{name: getattr(args, name) for name in _SETTINGS})
    except ValidationError as error:
        raise UsageError(
            "; ".join(f"--{e['loc'][0]}: {e['msg']}" for e in error.errors())
        ) from None


def _read(args: argparse.Namespace) -> pd.DataFrame:
    from beltwise.readers.any_table import read_any_table
    from beltwise.readers.limits import check_file_size
    from beltwise.settings import Settings

    if not args.file.is_file():
        raise UsageError(f"{args.file} is not a file.")
    settings = Settings.model_validate({"reading": {"decimal_mark": args.decimal_mark}})
    check_file_size(args.file.name, args.file.stat().st_size, settings)
    text = [args.group, *args.category, *args.exclude]
    wanted = [args.target, *args.predictors, *text]
    table = read_any_table(args.file.name, args.file.read_bytes(), settings, wanted, text)
    # As everywhere in Beltwise, an id is the same id in any case.
    return (
        table.apply(lambda c: c.str.upper() if c.name == args.group else c) if len(table) else table
    )


def _check_output(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if taken := [name for name in _SAVED_TABLES if (folder / f"{name}.csv").exists()]:
        raise UsageError(f"{folder} already has {taken[0]}.csv. Choose another folder.")


def _show(evaluation: Evaluation, table: pd.DataFrame, args: argparse.Namespace) -> None:
    left_out = len(table) - evaluation.n_rows
    print(
        f"Predicting {args.target} in {evaluation.n_rows:,} rows, holding out whole groups of "
        f"{args.group} ({evaluation.n_groups:,})."
        + (f" Left out for want of a target or a group: {left_out:,}." if left_out else "")
    )
    print(
        "\nError on held-out groups. The champion's is nested: it is chosen again in each fold.\n"
    )
    print_table(evaluation.scores.drop(columns="description"))
    pairs = evaluation.comparisons.set_index(["algorithm", "baseline"], drop=False)
    print("\nPaired differences in RMSE, on the same folds\n")
    print_table(pairs.loc[[("random_forest", "linear"), ("champion", "random_forest")]])
    print("\nThe random forest: rise in RMSE when a predictor is shuffled, and which mtry won\n")
    importance, tuning = (
        rows[rows["algorithm"] == "random_forest"].drop(columns="algorithm")
        for rows in (evaluation.importance, evaluation.tuning)
    )
    kinds = [
        "number" if table[name].dtype.kind == "f" else "category" for name in importance["variable"]
    ]
    print_table(importance.drop(columns="conditional_delta_rmse_sd").assign(read_as=kinds))
    print()
    print_table(tuning)

import io

import numpy as np
import pandas as pd
import pytest

from tests.support import run_cli

QUICK = ("--folds", 3, "--repeats", 1, "--trees", 10)
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "Plot": [f"p{n // 3}" for n in range(30)],
        "Soil": ["clay", "=sand"] * 15,
        "Rain": RNG.uniform(1, 9, 30).round(2),
    }
).assign(Crop=lambda t: (2 * t["Rain"] + RNG.normal(0, 0.1, 30)).round(2))


@pytest.fixture
def evaluate(tmp_path):
    def run(content, *options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run_cli("evaluate", path, "--target", "crop", "--group", "plot", *QUICK, *options)

    return run


def workbook(table):
    saved = io.BytesIO()
    with pd.ExcelWriter(saved) as writer:
        pd.DataFrame({"Notes": ["none"]}).to_excel(writer, sheet_name="About")
        table.to_excel(writer, sheet_name="Data", startrow=2, index=False)
    return saved.getvalue()


def test_the_tables_are_printed_and_saved(evaluate, tmp_path):
    outcome = evaluate(TABLE.to_csv(index=False), "--output", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out/scores.csv", keep_default_na=False).set_index("algorithm")
    assert outcome.code == 0
    assert "30 rows, holding out whole groups of plot (10)" in outcome.out
    assert scores.loc["linear", "rmse_mean"] < 0.15 < 3 < scores.loc["null", "rmse_mean"]
    again = evaluate(TABLE.to_csv(index=False), "--output", tmp_path / "out")
    assert (again.code, "already has scores.csv" in again.err) == (2, True)


def test_every_way_of_saving_the_table_gives_the_same_result(evaluate):
    clean = evaluate(TABLE.to_csv(index=False)).out
    shouted = TABLE.assign(
        Plot=TABLE["Plot"].where(TABLE.index % 2 == 0, TABLE["Plot"].str.upper())
    )
    for saved in (
        ("Trial of 2024\n\n" + TABLE.to_csv(index=False, sep=";", decimal=",")).encode("utf-16"),
        shouted.to_csv(sep="\t"),
        TABLE.to_parquet(),
        workbook(TABLE),
    ):
        assert evaluate(saved).out == clean


def test_columns_can_be_left_out_or_taken_as_labels(evaluate):
    table = TABLE.assign(Crop=TABLE["Crop"].where(TABLE.index > 0)).to_csv(index=False, na_rep="NA")
    out = evaluate(table, "--exclude", "soil", "--category", "Rain").out
    assert "Soil" not in out
    assert "want of a target or a group: 1." in out
    assert next(line for line in out.splitlines() if line.startswith("Rain")).endswith("category")


@pytest.mark.parametrize(
    ("content", "options", "code", "message"),
    [
        (TABLE[:6], (), 2, "Too few groups: plot has 2"),
        (TABLE[:0], (), 2, "Too few groups: plot has 0"),
        (TABLE.assign(Crop=1), (), 2, "crop is the same in every row"),
        (TABLE.drop(columns="Crop"), (), 2, "no column 'crop'. The columns are 'plot', 'Soil'"),
        (TABLE.drop(columns="Plot"), (), 2, "no column 'plot'"),
        (TABLE.rename(columns={"Soil": "Rain"}), (), 2, "Two columns are named 'Rain'"),
        (TABLE, ("--exclude", "wind"), 2, "no column 'wind'"),
        (TABLE, ("--folds", 1), 2, "--folds"),
        (
            TABLE.astype(str).replace(str(TABLE["Rain"][3]), "wet"),
            (),
            3,
            "line 5: Rain holds numbers",
        ),
        ("plot,crop\na,1\nb,2,3\n", (), 3, "line 3: it has more values"),
        ("plot;crop\na;1,234\n", (), 3, "say which with --decimal-mark"),
        ("", (), 3, "it is empty"),
    ],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(evaluate, content, options, code, message):
    outcome = evaluate(
        content if isinstance(content, str) else content.to_csv(index=False), *options
    )
    assert message in outcome.err
    assert outcome.code == code


def test_real_soybean_growth_is_curved_so_the_forest_wins(shared, tmp_path):
    file = shared / "data/reference/soybean.csv"
    options = ("--folds", 5, "--repeats", 1, "--trees", 50, "-o", tmp_path)
    assert run_cli("evaluate", file, "--target", "weight", "--group", "Plot", *options).code == 0
    rmse = pd.read_csv(tmp_path / "scores.csv", keep_default_na=False, index_col=0)["rmse_mean"]
    assert rmse[["random_forest", "champion"]].max() < rmse["linear"] < rmse["null"] == rmse.max()

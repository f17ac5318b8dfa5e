import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from beltwise import api
from beltwise.errors import UsageError

pytestmark = pytest.mark.filterwarnings("ignore::beltwise.api.DataWarning")


def test_tables_and_queries_come_as_frames_with_a_warning_of_simulated_data(demo_site):
    with pytest.warns(api.DataWarning, match="simulated"):
        belts = api.table(demo_site.root, "belts")
    first = belts.conveyor_id[0]
    found = api.query(demo_site.root, "from belts where conveyor_id = ?", [first])
    assert list(found.belt_id) == list(belts.belt_id[belts.conveyor_id == first])
    assert "order_by_date" in api.query(demo_site.root, "belts_to_order")
    assert "belts" in set(api.tables(demo_site.root).name)
    with pytest.raises(UsageError, match="no_such"):
        api.table(demo_site.root, "no_such")


def test_a_notebook_sees_each_new_run(make_site):
    root = make_site().root
    for day in ("2026-03-01", "2026-03-02"):
        records = api.run(root, as_of=pd.Timestamp(day), only=["ingest", "report"])
        assert [record.step for record in records if record.error is None] == ["ingest", "report"]
        assert api.table(root, "site_info").as_of[0] == pd.Timestamp(day)
    with pytest.raises(UsageError, match="ingest"):
        api.run(root, only=["injest"])


def test_predicting_the_register_gives_the_published_rates(demo_site):
    predicted = api.predict(demo_site.root, api.table(demo_site.root, "conveyors"))
    stored = api.table(demo_site.root, "wear_predictions").set_index("conveyor_id")
    expected = stored.rate_mm_per_mt[predicted.conveyor_id]
    np.testing.assert_allclose(predicted.rate_mm_per_mt, expected, rtol=1e-4)


def test_evaluate_scores_your_own_estimator():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.uniform(1, 9, 40), "rig": np.arange(40) // 2})
    data["y"] = 2 * data.x + rng.normal(0, 0.1, 40)
    result = api.evaluate(
        data, target="y", group="rig", estimators={"mine": Ridge()}, folds=4, repeats=1, trees=20
    )
    errors = result.scores.set_index("algorithm").rmse_mean
    assert errors["mine"] < 0.2 < errors["null"]

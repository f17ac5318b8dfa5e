from datetime import date

import numpy as np
import pandas as pd
import pytest

from beltwise.simulate.idlers import FleetSpec, simulate_fleet, simulate_rig
from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.surveys import SurveyErrors
from beltwise.simulate.wear_laws import WEAR_LAWS


def test_the_default_port_is_of_the_papers_size():
    port = simulate_port(PortSpec())
    end = pd.Timestamp(port.spec.end_date)
    readings = port.readings[port.readings["test_date"] <= end]
    assert len(port.conveyors) == 95
    assert (port.movements["start_time"] <= end).sum() == pytest.approx(475_000, rel=0.02)
    assert len(readings) == pytest.approx(78_000, rel=0.1)
    workbooks = readings.groupby(["conveyor_id", "install_date", "section"]).ngroups
    assert workbooks == pytest.approx(240, rel=0.1)


@pytest.mark.parametrize("wear_law", WEAR_LAWS)
def test_a_seed_gives_one_port_with_positive_rates(wear_law):
    spec = PortSpec(seed=3, n_conveyors=7, years=2, wear_law=wear_law)
    port = simulate_port(spec)
    pd.testing.assert_frame_equal(port.readings, simulate_port(spec).readings)
    assert (port.true_rates > 0).all()


def test_a_perfect_gauge_reads_the_truth():
    port = simulate_port(PortSpec(n_conveyors=19, errors=SurveyErrors(0, 0, 0, 0, 0, 0, 0)))
    day = port.readings["test_date"].mode()[0]
    lowest = port.readings[port.readings["test_date"] == day].groupby("conveyor_id")["thickness_mm"]
    truth = port.truth_at(day.date()).set_index("conveyor_id")["min_cover_mm"]
    assert lowest.ngroups > 3
    assert (lowest.min().clip(lower=3) - truth.clip(lower=3)).abs().max() <= 0.051


def test_the_log_adds_up_to_the_true_tonnes_but_for_its_book_entries():
    port = simulate_port(PortSpec(n_conveyors=19, years=1))
    on_route = port.movements["equipment_ids"].str.contains("CV101")
    logged = port.movements.loc[on_route, "tonnes"].sum()
    assert logged == pytest.approx(port.true_tonnes["CV101"].sum(), rel=0.002)


def test_the_rig_has_nine_classes_of_the_papers_length():
    rig = simulate_rig(rollers_per_class=1, recordings_per_roller=2)
    assert rig.samples_g.shape == (18, 4095)
    assert len(rig.manifest[["failure_mode", "severity", "side"]].drop_duplicates()) == 9


def test_faults_grow_while_healthy_idlers_follow_the_load():
    spec = FleetSpec(1, ("CV1",), 12, 60, date(2026, 1, 1), faulty_share=0.25, stopped_share=0)
    fleet = simulate_fleet(spec)
    levels = np.array([batch.samples_g.std(axis=1) for batch in fleet.nights(100)])
    relative = levels / np.median(levels, axis=1, keepdims=True)
    growth = relative[-10:].mean(axis=0) / relative[:10].mean(axis=0)
    healthy = (fleet.true_faults["failure_mode"] == "healthy").to_numpy()
    assert growth[~healthy].min() > 1.4 > 1.1 > growth[healthy].max()

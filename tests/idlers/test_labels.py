import numpy as np
import pandas as pd
import pytest

from beltwise_ml.idlers.indicators import indicators_of
from beltwise_ml.idlers.labels import LABEL_COLUMNS, classes_of


def classes(*labels):
    return classes_of(pd.DataFrame(labels, columns=LABEL_COLUMNS))[0]


def test_labels_as_people_type_them_are_one_class():
    found = classes(
        ("Shell Wear", "1.0", "Near"),
        ("shell_wear ", "1", "near"),
        ("HEALTHY", "0", "near"),
        ("healthy", None, None),
    )
    assert found.names == ["healthy", "shell_wear 1 near"]


def test_a_doubtful_case_goes_to_the_fault_when_missing_one_costs_more():
    found = classes(("healthy", None, None), ("wear", "1", None), ("wear", "2", None))
    probabilities = np.array([[0.6, 0.15, 0.25], [0.7, 0.1, 0.2]])
    assert list(found.choose(probabilities, missed_fault_cost=1)) == [0, 0]
    assert list(found.choose(probabilities, missed_fault_cost=2)) == [2, 0]


def test_the_indicators_of_a_matrix_worked_by_hand():
    found = classes(("ball", "1", "far"), ("healthy", None, None), ("wear", "1", "near"))
    indicators = indicators_of(np.array([[6, 2, 2], [1, 9, 0], [0, 0, 10]]), found, 3)
    assert vars(indicators) == pytest.approx(
        {
            "accuracy": 25 / 30,
            "false_negative_rate": 2 / 20,
            "false_alarm_rate": 1 / 10,
            "failure_mode_accuracy": 16 / 18,
            "severity_accuracy": 1,
            "side_accuracy": 16 / 18,
            "cost": (0.8 + 0.1 + 0) / 3,
        }
    )


def test_indicators_that_nothing_bears_on_do_not_exist():
    indicators = indicators_of(np.eye(2), classes(("a", None, None), ("b", None, None)), 2)
    assert np.isnan([indicators.false_negative_rate, indicators.side_accuracy]).all()

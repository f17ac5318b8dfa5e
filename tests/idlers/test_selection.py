import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import f_oneway

from beltwise_ml.idlers import paper
from beltwise_ml.idlers.selection import one_way_anova
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.idlers.windows import Examples


def examples_of(values, labels):
    rows = np.arange(len(labels))
    return Examples(values, *np.ones((3, len(rows))), labels, rows, rows)


@pytest.mark.parametrize("name", ["AtmWtAg", "SiRstv"])
def test_f_equals_the_value_that_nist_certifies(shared, name):
    lines = (shared / "data/reference" / f"{name}.dat").read_text().splitlines()
    certified = float(next(line for line in lines if line.startswith("Between")).split()[-1])
    group, value = np.loadtxt(lines[60:]).T
    assert one_way_anova(value[:, None], group).f_statistic[0] == pytest.approx(certified, 1e-9)


@given(st.lists(st.integers(2, 9), min_size=2, max_size=6), st.sampled_from([0, 1e6]))
@settings(max_examples=30)
def test_f_and_p_equal_scipys_for_unequal_classes_and_far_from_zero(sizes, offset):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(0).normal(size=(len(labels), 3))
    expected = f_oneway(*(values[labels == label] for label in range(len(sizes))))
    anova = one_way_anova(values + offset, labels)
    np.testing.assert_allclose(anova.f_statistic, expected.statistic, rtol=1e-6)
    np.testing.assert_allclose(anova.p_value, expected.pvalue, rtol=1e-6)


@pytest.mark.parametrize("method", ["svm_tree", "svm_anova"])
def test_selection_keeps_seven_bands_including_the_planted_ones_however_weak(method):
    labels = np.repeat(np.arange(4), 30)
    values = np.random.default_rng(0).normal(size=(120, 16))
    values[:, 11] += 8 * (labels % 2)
    values[:, 14] += 8 * (labels // 2)
    values[:, 14] *= 1e-10
    model = paper.fit_paper_svm(method, examples_of(values, labels), IdlerSettings())
    assert len(model.bands) == 7
    assert {11, 14} <= set(model.bands)
    assert (model.predict(values) == labels).mean() > 0.97


def test_the_search_raises_c_for_a_boundary_that_needs_it():
    values = np.random.default_rng(0).uniform(-1, 1, size=(300, 2))
    labels = (np.sin(5 * values[:, 0]) > 0).astype(int)
    model = paper.fit_paper_svm("svm_all_bands", examples_of(values, labels), IdlerSettings())
    assert model.svm.C > 1


def test_balancing_keeps_three_quarters_of_the_smallest_class_but_spares_a_scarce_one():
    def kept(sizes):
        labels = np.repeat(np.arange(len(sizes)), sizes)
        return list(np.bincount(paper.balance(examples_of(labels, labels), IdlerSettings()).label))

    assert kept([40, 100]) == [30, 30]
    assert kept([1, 100]) == [1, 15]

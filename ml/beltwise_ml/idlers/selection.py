"""Ranking the energy bands by a decision tree and by ANOVA (the paper's section 4)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc
from sklearn.tree import DecisionTreeClassifier

from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.idlers.windows import means_by


@dataclass(frozen=True)
class Anova:
    """One entry a feature; NaN where the test is not defined."""

    f_statistic: Matrix
    p_value: Matrix


def one_way_anova(values: Matrix, labels: Ints) -> Anova:
    """F and p for each column (equation 6, with each class's term weighted by its size).

    Sums of squares are taken about the means. scikit-learn's `f_classif` subtracts raw sums,
    which loses half the digits on values that differ only in their last places.
    """
    _, position, counts = np.unique(labels, return_inverse=True, return_counts=True)
    centred = values - values.mean(axis=0)
    means = means_by(centred, position)
    between_df, within_df = len(counts) - 1, len(labels) - len(counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        between = counts @ (means - centred.mean(axis=0)) ** 2 / between_df
        within = np.sum((centred - means[position]) ** 2, axis=0) / within_df
        f_statistic = between / within
    return Anova(f_statistic, fdtrc(between_df, within_df, f_statistic))


def grow_tree(shares: Matrix, labels: Ints, settings: IdlerSettings) -> DecisionTreeClassifier:
    """The tree of the paper's table 2, grown on standardised shares."""
    tree = DecisionTreeClassifier(max_depth=settings.tree_depth, random_state=settings.seed)
    # The tree takes values closer than 1e-7 for ties, and a weak band's shares can all be.
    return tree.fit(shares / band_scales(shares), labels)


def band_scales(shares: Matrix) -> Matrix:
    return np.where(np.ptp(shares, axis=0) > 0, shares.std(axis=0), 1.0)


def anova_ranking(anova: Anova) -> Ints:
    """Columns from the highest F down."""
    return np.argsort(-anova.f_statistic, kind="stable")


def tree_ranking(tree: DecisionTreeClassifier, anova: Anova) -> Ints:
    """Columns from the most important down. Those that the tree never uses follow, by F."""
    return np.lexsort((-anova.f_statistic, -tree.feature_importances_))

"""The paper's classifier in its three variants (its sections 5.3 and 5.4)."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from beltwise_ml.idlers.calibration import Calibration
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.selection import (
    anova_ranking,
    band_scales,
    grow_tree,
    one_way_anova,
    tree_ranking,
)
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.idlers.splits import held_out_folds
from beltwise_ml.idlers.windows import Examples, spread_evenly

METHODS = ("svm_all_bands", "svm_tree", "svm_anova")

_SEARCH_FOLDS = 3
_SEARCH_ROWS = 360
# One scarce class must not starve the rest.
_FEWEST_PER_CLASS = 20


@dataclass(frozen=True)
class PaperSvm:
    bands: Ints
    centre: Matrix
    scale: Matrix
    svm: SVC

    def predict(self, shares: Matrix) -> Ints:
        return np.asarray(self.svm.predict(self._scaled(shares)))

    def scores(self, shares: Matrix, n_classes: int) -> Matrix:
        """Rows x classes: votes won, with the margins breaking ties."""
        decision = self.svm.decision_function(self._scaled(shares))
        if decision.ndim == 1:
            decision = np.column_stack([-decision, decision])
        scores = np.tile(decision.min(axis=1, keepdims=True) - 1, n_classes)
        scores[:, self.svm.classes_] = decision
        return scores

    def _scaled(self, shares: Matrix) -> Matrix:
        return np.asarray((shares[:, self.bands] - self.centre) / self.scale)


@dataclass(frozen=True)
class CalibratedSvm:
    model: PaperSvm
    calibration: Calibration
    n_classes: int

    def probabilities(self, shares: Matrix) -> Matrix:
        return self.calibration.probabilities(self.model.scores(shares, self.n_classes)[None])


def balance(examples: Examples, settings: IdlerSettings) -> Examples:
    """Cut every class to the size of the smallest, then undersample."""
    rng = np.random.default_rng(settings.seed)
    labels, counts = np.unique(examples.label, return_counts=True)
    size = round(settings.undersample * max(counts.min(), _FEWEST_PER_CLASS))
    kept = [
        rng.permutation(np.flatnonzero(examples.label == label))[: max(size, 1)] for label in labels
    ]
    return examples.take(np.sort(np.concatenate(kept)))


def fit_paper_svm(method: str, examples: Examples, settings: IdlerSettings) -> PaperSvm:
    """Select bands, scale and search C, all on the balanced training examples alone."""
    bands = _select_bands(method, examples, settings)
    chosen = examples.values[:, bands]
    centre, scale = chosen.mean(axis=0), band_scales(chosen)
    scaled = (chosen - centre) / scale
    svm = _svm(_search_c(scaled, examples, settings)).fit(scaled, examples.label)
    return PaperSvm(bands, centre, scale, svm)


def _select_bands(method: str, examples: Examples, settings: IdlerSettings) -> Ints:
    if method == "svm_all_bands":
        return np.arange(examples.values.shape[1])
    anova = one_way_anova(examples.values, examples.label)
    if method == "svm_anova":
        ranking = anova_ranking(anova)
    else:
        ranking = tree_ranking(grow_tree(examples.values, examples.label, settings), anova)
    return np.sort(ranking[: settings.selected_bands])


def _search_c(scaled: Matrix, examples: Examples, settings: IdlerSettings) -> float:
    """The smallest C that names the most held-out windows."""
    rows = spread_evenly(examples.label, _SEARCH_ROWS)
    scaled, labels = scaled[rows], examples.label[rows]
    folds = held_out_folds(examples.take(rows), _SEARCH_FOLDS)

    def n_right(c: float) -> int:
        named = (
            _svm(c).fit(scaled[fold.train], labels[fold.train]).predict(scaled[fold.test])
            == labels[fold.test]
            for fold in folds
        )
        return sum(map(np.count_nonzero, named))

    return max(sorted(settings.svm_c_values), key=n_right)


def _svm(c: float) -> SVC:
    return SVC(C=c, kernel="rbf", gamma="scale")

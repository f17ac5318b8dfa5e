"""Comparing the methods on both splits, and fitting the champion."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from beltwise_ml.errors import DataError
from beltwise_ml.idlers import committee, paper
from beltwise_ml.idlers.calibration import calibrate
from beltwise_ml.idlers.diagnoser import Diagnoser
from beltwise_ml.idlers.features.wavelets import N_BANDS
from beltwise_ml.idlers.indicators import Indicators, confusion_matrix, indicators_of
from beltwise_ml.idlers.labels import Classes, Ints, Matrix, classes_of
from beltwise_ml.idlers.recordings import (
    LoadWaveforms,
    PaperExamples,
    paper_examples,
    signature_examples,
    stored_shares,
    stored_signatures,
)
from beltwise_ml.idlers.selection import Anova, band_scales, grow_tree, one_way_anova
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.idlers.splits import SHUFFLED, Fold, choose_grouping, held_out_folds, shuffled_fold
from beltwise_ml.idlers.windows import Examples, means_by, spread_evenly

METHODS = (committee.METHOD, *paper.METHODS)
"""In order of preference, should their costs tie."""

_HELD_OUT_FOLDS = 4


@dataclass(frozen=True)
class Trial:
    """One method's answers on windows that it was not trained on."""

    tested: Examples
    predicted: Ints
    scores: Matrix
    """Windows x classes; higher is likelier."""
    svms: list[paper.PaperSvm]


@dataclass(frozen=True)
class Evaluation:
    method: str
    split: str
    confusion: Ints
    indicators: Indicators
    recording_accuracy: float
    """Of recordings, each named by the vote of its tested windows."""
    svm_c: float
    """The median over folds."""
    bands: Ints
    """Those selected in at least half the folds."""


@dataclass(frozen=True)
class BandStudy:
    """The tree and the ANOVA table, on all the balanced examples."""

    band_width_hz: float
    anova: Anova
    tree: DecisionTreeClassifier
    scales: Matrix
    """What the tree's thresholds are multiples of."""


@dataclass(frozen=True)
class Training:
    model: Diagnoser
    champion: str
    held_out_split: str
    evaluations: list[Evaluation]
    bands: BandStudy | None
    n_recordings: int


def choose_recordings(labelled: pd.DataFrame, settings: IdlerSettings) -> Ints:
    """The rows to train on: all, or a sample spread over classes, specimens and time."""
    _, labels = classes_of(labelled)
    order = labelled.reset_index(drop=True).sort_values(["specimen", "idler_id"]).index.to_numpy()
    return np.sort(order[spread_evenly(labels[order], settings.max_training_windows)])


def train(
    labelled: pd.DataFrame,
    load: LoadWaveforms,
    settings: IdlerSettings,
    advance: Callable[[], object] = lambda: None,
) -> Training:
    """Train on a frame as `recordings` describes it. `advance` is called after each method."""
    classes, labels = classes_of(labelled)
    if len(classes) < 2:
        raise DataError(f"every labelled recording is {classes.names[0]}; two classes are needed")
    grouping = choose_grouping(labelled, labels)
    whole = Examples(
        **vars(stored_signatures(labelled)),
        label=labels,
        recording=np.arange(len(labels)),
        group=grouping.groups,
    )
    limit = settings.max_training_windows
    signatures = committee.fit_signature_classifier(
        signature_examples(whole, load, limit), len(classes)
    )
    energies = paper_examples(
        replace(whole, values=stored_shares(labelled)), signatures.coverage, load, limit
    )
    has_every_class = len(np.unique(energies.examples.label)) == len(classes)

    trials: dict[tuple[str, str], Trial] = {}
    for method in METHODS if has_every_class else METHODS[:1]:
        examples = signatures.examples if method == committee.METHOD else energies.examples
        for split in (SHUFFLED, grouping.split):
            if trial := _try(method, split, examples, classes, settings):
                trials[method, split] = trial
        advance()
    evaluations = [_evaluate(*key, trial, classes, settings) for key, trial in trials.items()]

    # Energies are stored at each recording's own rate, so a resampled SVM could not score them.
    champion = committee.METHOD if energies.resampled else choose_champion(evaluations)
    svm = None
    if champion != committee.METHOD:
        trial = trials[champion, grouping.split]
        svm = paper.CalibratedSvm(
            paper.fit_paper_svm(champion, paper.balance(energies.examples, settings), settings),
            calibrate(trial.scores[None], trial.tested),
            len(classes),
        )
    model = Diagnoser(classes, signatures, svm, settings.missed_fault_cost, settings.unknown_margin)
    # Fits the views that the site is known to need, so that they are saved with the model.
    model.predict(labelled)
    bands = _study_bands(energies, settings) if has_every_class else None
    return Training(model, champion, grouping.split, evaluations, bands, len(labelled))


def _try(
    method: str, split: str, examples: Examples, classes: Classes, settings: IdlerSettings
) -> Trial | None:
    is_paper = method != committee.METHOD
    if split == SHUFFLED:
        examples = paper.balance(examples, settings)
        rng = np.random.default_rng(settings.seed)
        folds = [shuffled_fold(examples.label, settings.test_share, rng)]
    else:
        folds = held_out_folds(examples, _HELD_OUT_FOLDS)
    if not any(len(fold.test) for fold in folds):
        return None

    predicted, scores, svms = [], [], []
    for fold in folds:
        known, unseen = examples.take(fold.train), examples.take(fold.test)
        if is_paper:
            balanced = known if split == SHUFFLED else paper.balance(known, settings)
            svms.append(paper.fit_paper_svm(method, balanced, settings))
            scores.append(svms[-1].scores(unseen.values, len(classes)))
            predicted.append(svms[-1].predict(unseen.values))
        else:
            classifier = committee.fit_signature_classifier(known, len(classes))
            scores.append(classifier.assess(unseen).probabilities)
            predicted.append(classes.choose(scores[-1], settings.missed_fault_cost))
    return Trial(_tested(examples, folds), np.concatenate(predicted), np.concatenate(scores), svms)


def _tested(examples: Examples, folds: list[Fold]) -> Examples:
    return examples.take(np.concatenate([fold.test for fold in folds]))


def _evaluate(
    method: str, split: str, trial: Trial, classes: Classes, settings: IdlerSettings
) -> Evaluation:
    tested = trial.tested
    confusion = confusion_matrix(tested.label, trial.predicted, len(classes))
    _, first_rows = np.unique(tested.recording, return_index=True)
    # Each window votes for its answer, and the scores only break ties.
    votes = np.eye(len(classes))[trial.predicted] + 1e-6 * trial.scores
    named = means_by(votes, tested.recording).argmax(axis=1)
    times_selected = np.bincount([band for svm in trial.svms for band in svm.bands], minlength=1)
    return Evaluation(
        method,
        split,
        confusion,
        indicators_of(confusion, classes, settings.missed_fault_cost),
        float(classes.agreement[tested.label[first_rows], named].mean()),
        float(np.median([svm.svm.C for svm in trial.svms])) if trial.svms else np.nan,
        np.flatnonzero(2 * times_selected >= max(len(trial.svms), 1)),
    )


def choose_champion(evaluations: list[Evaluation]) -> str:
    """The method of least cost on the held-out split."""
    costs = {
        evaluation.method: evaluation.indicators.cost
        for evaluation in evaluations
        if evaluation.split != SHUFFLED
    }
    if committee.METHOD not in costs:
        return committee.METHOD
    return min(costs, key=costs.__getitem__)


def _study_bands(energies: PaperExamples, settings: IdlerSettings) -> BandStudy:
    balanced = paper.balance(energies.examples, settings)
    return BandStudy(
        energies.rate_hz / 2 / N_BANDS,
        one_way_anova(balanced.values, balanced.label),
        grow_tree(balanced.values, balanced.label, settings),
        band_scales(balanced.values),
    )

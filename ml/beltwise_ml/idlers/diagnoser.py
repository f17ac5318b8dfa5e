"""The model that is registered, and that names the fault in each recording."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beltwise_ml.idlers.committee import SignatureClassifier
from beltwise_ml.idlers.labels import LABEL_COLUMNS, UNKNOWN, Classes, Matrix
from beltwise_ml.idlers.paper import CalibratedSvm
from beltwise_ml.idlers.recordings import measure_recordings, stored_shares, stored_signatures
from beltwise_ml.idlers.views import View

# Shorter than this, a recording holds too little to be set against longer ones.
_SHORTEST_UNMATCHED_S = 0.04


@dataclass(frozen=True)
class Diagnoser:
    classes: Classes
    signatures: SignatureClassifier
    """Finds what is unknown, and names whatever `svm` does not."""
    svm: CalibratedSvm | None
    """The paper's variant, if it is the champion. It names recordings at the labelled rate."""
    missed_fault_cost: float
    unknown_margin: float

    def predict(self, recordings: pd.DataFrame) -> pd.DataFrame:
        """Diagnose each row: `failure_mode`, `severity`, `side`, `confidence`, `diagnosis_note`.

        Rows give `sample_rate_hz`, `samples` in g or else the stored features, and `rpm` if known.
        """
        if "samples" in recordings:
            recordings = measure_recordings(recordings)
        if "rpm" not in recordings:
            recordings = recordings.assign(rpm=np.nan)
        windows = stored_signatures(recordings)
        opinions = self.signatures.assess(windows)
        probabilities = opinions.probabilities
        notes = np.full(len(windows), None, dtype=object)
        why_unknown = self._why_unknown(opinions.novelty)
        for view, rows in opinions.views.items():
            if self.svm and view.same_sensor and len(rows):
                probabilities[rows] = self.svm.probabilities(stored_shares(recordings)[rows])
            else:
                notes[rows] = self._limits_of(view)
            if not view.same_duration:
                too_short = rows[windows.duration_s[rows] < _SHORTEST_UNMATCHED_S]
                why_unknown[too_short] = "Too short to compare with the labelled recordings."

        chosen = self.classes.choose(probabilities, self.missed_fault_cost)
        parts = {column: getattr(self.classes, column)[chosen] for column in LABEL_COLUMNS}
        diagnoses = pd.DataFrame(parts, index=recordings.index).replace("", None)
        confidence = np.sum(probabilities * self.classes.agreement[chosen], axis=1)
        # Single precision sums differ in their last digits with the size of the batch.
        diagnoses["confidence"] = confidence.round(3)
        is_unknown = pd.notna(why_unknown)
        diagnoses.loc[is_unknown] = (UNKNOWN, None, None, np.nan)
        return diagnoses.assign(diagnosis_note=np.where(is_unknown, why_unknown, notes))

    def _why_unknown(self, novelty: Matrix) -> NDArray[np.object_]:
        reasons = np.full(len(novelty), None, dtype=object)
        reasons[novelty > self.unknown_margin] = "Its spectrum is unlike any labelled recording's."
        reasons[np.isnan(novelty)] = (
            "Its sample rate is too low to compare with labelled recordings."
        )
        return reasons

    def _limits_of(self, view: View) -> str | None:
        """Say what the comparison had to leave out."""
        limits = []
        if not view.same_sensor:
            limits.append(f"below {view.top_hz:,.0f} Hz, since sample rates or bandwidths differ")
        if not view.same_duration:
            limits.append("on broad features, since lengths differ")
        elif self.signatures.coverage.view.has_speed and not view.has_speed:
            limits.append("without roll speed, which is missing or does not fit the signal")
        return f"Compared {'; '.join(limits)}." if limits else None

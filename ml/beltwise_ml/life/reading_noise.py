"""Learning from a site's own surveys how noisy they are."""

from collections.abc import Sequence

import numpy as np

from beltwise_ml.life.arrays import shrunk
from beltwise_ml.life.profile import WILD_SIGMAS, ProfileFit, ReadingNoise, WornSection

_SAMPLE = 48
_ROUNDS = 3
_MIN_POSITIONS = 5
_MAX_SURVEYS = 60


def learn_reading_noise(sections: Sequence[WornSection]) -> ReadingNoise:
    """Refit the most recently surveyed sections until the residuals match the noise assumed."""
    usable = [
        section
        for section in sections
        if len(section.surveys.positions_mm) >= _MIN_POSITIONS
        and len(section.exposure) <= _MAX_SURVEYS
    ]
    usable.sort(key=lambda section: (len(section.exposure) < 3, -section.surveys.days[-1]))
    noise = ReadingNoise()
    for _ in range(_ROUNDS if usable else 0):
        fit = ProfileFit(usable[:_SAMPLE], noise)
        noise = ReadingNoise(*_reading_sds(fit), _offset_sd(fit), _roughness(fit))
    return noise


def _reading_sds(fit: ProfileFit) -> tuple[float, float]:
    """Split the squared residuals into a constant part and one that grows with wear."""
    count = fit.is_read.sum(2, keepdims=True)
    used = (fit.trust > 0) & (count >= _MIN_POSITIONS)
    # Each survey spends two of its readings on its depth and its offset.
    squares = fit.residual**2 / fit.kept * count / np.maximum(count - 2, 1)
    squares = np.minimum(squares, WILD_SIGMAS**2 * fit.variance)[used]
    worn = (fit.worn[..., None] * fit.shape[:, None])[used]
    terms = np.stack([np.ones_like(worn), worn**2])
    default = np.square([ReadingNoise.reading_mm, ReadingNoise.reading_per_mm_worn])
    variances = default
    for _ in range(15):
        total = variances @ terms
        shares = variances[:, None] * terms / total
        cases = shares.sum(1) + 1e-9
        variances = shrunk(variances * (shares @ (squares / total)) / cases, cases, default, 3)
    constant, growing = np.sqrt(variances)
    return max(float(constant), 0.05), float(growing)


def _offset_sd(fit: ProfileFit) -> float:
    surveyed = fit.is_read.any(2)
    count = surveyed.sum(1, keepdims=True)
    # The cover and the even part of the wear take up about one and a half offsets a section.
    cases = float((surveyed * fit.offset_freedom * np.maximum(1 - 1.5 / count, 0)).sum()) + 1e-9
    squares = np.minimum(fit.offset**2, (WILD_SIGMAS * fit.noise.survey_offset_mm) ** 2)
    estimate = squares[surveyed & (count > 1)].sum() / cases
    return float(np.sqrt(shrunk(estimate, cases, ReadingNoise.survey_offset_mm**2, 3)))


def _roughness(fit: ProfileFit) -> float:
    plain = fit.has_position & (fit.groove_variance == 0)
    variance = fit.noise.shape_roughness**2
    cases = variance * fit.own_gain[plain].sum() + 1e-9
    estimate = ((variance * fit.pull[plain]) ** 2).sum() / cases
    return float(np.sqrt(shrunk(estimate, cases, ReadingNoise.shape_roughness**2, 3)))

"""The shape of wear across a belt, and from it the depth of wear at each survey.

A reading at survey k and position p is

    cover - depth[k] * shape[p] + offset[k] + noise[k, p]

The shape is a smooth Gaussian process plus a term for each position, which is held small unless
two surveys show a groove there. The worst place is the extreme of draws from the fitted shape,
never of the readings, so noise does not pass for wear. Sections are fitted in padded batches.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from beltwise_ml.life.arrays import Floats, Mask, batches, even_draws, padded, shrunk
from beltwise_ml.life.surveys import Surveys

SHAPE_DRAWS = 256
WILD_SIGMAS = 3.0
_PASSES = 5
_BATCH = 48
_SMOOTH_SD = 0.25
_SMOOTH_WIDTHS = 0.09
_LONE_GROOVE_CHANCE = 0.3


@dataclass(frozen=True)
class ReadingNoise:
    """Standard deviations of what a survey gets wrong."""

    reading_mm: float = 0.25
    reading_per_mm_worn: float = 0.025
    survey_offset_mm: float = 0.4
    shape_roughness: float = 0.02


@dataclass(frozen=True)
class WornSection:
    """One stretch of belt since it was new."""

    surveys: Surveys
    exposure: Floats
    width_mm: float
    cover_mm: float
    cover_sd_mm: float
    limit_mm: float


@dataclass(frozen=True)
class Profile:
    """At a depth of wear d, the worst place has `cover_draws - d * peak_draws` left."""

    depth_mm: Floats
    depth_variance: Floats
    zero_sd_mm: float
    """How far all the depths may be out together, because the new cover is uncertain."""
    cover_mm: float
    cover_draws: Floats
    peak_draws: Floats
    shape: Floats
    offset_mm: Floats
    residual_mm: Floats
    noise_variance: Floats
    wild: Mask


def fit_profiles(sections: Sequence[WornSection], noise: ReadingNoise) -> list[Profile]:
    profiles: dict[int, Profile] = {}
    for batch in batches([s.surveys.thickness_mm.shape[::-1] for s in sections], _BATCH):
        fit = ProfileFit([sections[i] for i in batch], noise)
        profiles.update(zip(batch, fit.profiles(), strict=True))
    return [profiles[i] for i in range(len(sections))]


class ProfileFit:
    """Alternating, reweighted least squares. Axes are (section, survey, position)."""

    def __init__(self, sections: Sequence[WornSection], noise: ReadingNoise) -> None:
        self.sections, self.noise = sections, noise
        thickness = padded([s.surveys.thickness_mm for s in sections], np.nan)
        self.is_bound = padded([s.surveys.is_bound for s in sections], False)
        self.is_read = np.isfinite(thickness)
        self.has_position = self.is_read.any(1)
        self.is_new = padded([s.exposure <= 0.002 * s.exposure[-1] for s in sections], True)
        self.nominal = np.array([s.cover_mm for s in sections])
        self.cover_sd = np.array([s.cover_sd_mm for s in sections])
        self.loss = np.where(self.is_read, self.nominal[:, None, None] - thickness, 0.0)
        self._start()
        for _ in range(_PASSES):
            self._fit_shape()
            self._fit_depths()
            self._open_grooves()
            self._reweigh()
        self._fit_shape()
        self._fit_depths()

    def _start(self) -> None:
        across = padded([s.surveys.positions_mm / s.width_mm for s in self.sections], 0.5)
        trough = np.exp(-0.5 * ((across - 0.5) / 0.17) ** 2)
        trough /= np.max(trough * self.has_position, axis=1, keepdims=True)
        self.usual_shape = 0.2 + 0.8 * trough
        side = 1 - trough
        self.broad = 0.15**2 + 0.4**2 * side[:, :, None] * side[:, None, :]
        self.smooth = np.exp(-0.5 * ((across[:, :, None] - across[:, None]) / _SMOOTH_WIDTHS) ** 2)
        self.smooth_variance = np.full(len(across), _SMOOTH_SD**2)
        self.groove_variance = np.zeros_like(across)
        count = np.maximum(self.is_read.sum(2), 1)
        mean = self.loss.sum(2) / count
        spread = (self.is_read * np.abs(self.loss - mean[..., None])).sum(2) / count
        self.depth = mean + 1.5 * spread
        self.offset_variance = np.full_like(mean, self.noise.survey_offset_mm**2)
        self.variance = self._reading_variance(self.depth[..., None] * self.usual_shape[:, None])
        self.trust = self.is_read.astype(float)

    def _reading_variance(self, worn_mm: Floats) -> Floats:
        growing = self.noise.reading_per_mm_worn * np.maximum(worn_mm, 0)
        return self.noise.reading_mm**2 + growing**2

    def _fit_shape(self) -> None:
        """The Gaussian posterior of the shape, and of the cover's shortfall in a last column."""
        self.worn = np.where(self.is_new, 0.0, np.maximum(self.depth, 0))
        precision, evidence = self._normal_equations()
        prior = np.zeros_like(precision)
        prior[:, :-1, :-1] = self.broad + self.smooth_variance[:, None, None] * self.smooth
        own = np.column_stack([self.own_variance, self.cover_sd**2])
        identity = np.eye(own.shape[1])
        prior += own[:, :, None] * identity
        usual = np.column_stack([self.usual_shape, np.zeros(len(own))])
        inverse = np.linalg.inv(identity + precision @ prior)
        pull = np.matvec(inverse, evidence - np.matvec(precision, usual))
        mean = usual + np.matvec(prior, pull)
        gain = inverse @ precision
        self.shape, self.shortfall, self.pull = mean[:, :-1], mean[:, -1], pull[:, :-1]
        self.covariance = prior @ inverse
        self.own_gain = np.diagonal(gain, axis1=1, axis2=2)[:, :-1]
        information = np.diagonal(precision, axis1=1, axis2=2)[:, :-1] + 1e-9
        self.shape_variance = np.clip((1 - self.own_gain / information) / information, 0, 1e3)
        # MacKay's update, so that a flat profile is not given wiggles whose extreme looks worn.
        size = self.smooth_variance**2 * np.vecdot(self.pull, np.matvec(self.smooth, self.pull))
        freedom = self.smooth_variance * (gain[:, :-1, :-1] * self.smooth).sum((1, 2)) + 1e-9
        self.smooth_variance = shrunk(size / freedom, freedom, _SMOOTH_SD**2, 0.05)

    @property
    def own_variance(self) -> Floats:
        return self.noise.shape_roughness**2 + self.groove_variance

    def _normal_equations(self) -> tuple[Floats, Floats]:
        """For the shape and the shortfall, with each survey's offset integrated out."""
        weight = self.trust / self.variance
        loaded = weight * self.worn[..., None]
        columns = np.concatenate([loaded, weight.sum(2, keepdims=True)], axis=2)
        shared = columns / (1 / self.offset_variance + weight.sum(2))[..., None]
        precision = -shared.transpose(0, 2, 1) @ columns
        each = np.arange(weight.shape[2])
        precision[:, each, each] += (loaded * self.worn[..., None]).sum(1)
        precision[:, -1, :] += columns.sum(1)
        precision[:, :-1, -1] += loaded.sum(1)
        totals = (weight * self.loss).sum(2)
        evidence = np.column_stack([(loaded * self.loss).sum(1), totals.sum(1)])
        return precision, evidence - np.vecmat(totals, shared)

    def _fit_depths(self) -> None:
        """Each survey's depth and offset, by generalised least squares on the shape."""
        weight, shape = self.trust / self.variance, self.shape[:, None]
        loss = self.loss - self.shortfall[:, None, None]
        level = 1 / self.offset_variance + weight.sum(2)
        overlap = (weight * shape).sum(2)
        contrast = weight * (shape - (overlap / level)[..., None])
        self.depth_variance = 1 / ((contrast * shape).sum(2) + 1e-6)
        self.gauge = contrast * self.depth_variance[..., None]
        self.depth = (self.gauge * loss).sum(2)
        unexplained = loss - self.depth[..., None] * shape
        self.offset = (weight * unexplained).sum(2) / level
        offset_error = 1 / level + (overlap / level) ** 2 * self.depth_variance
        self.offset_freedom = 1 - offset_error / self.offset_variance
        self.residual = self.is_read * (unexplained - self.offset[..., None])

    def _open_grooves(self) -> None:
        """Free a position from its neighbours if it stands out even without its oddest reading."""
        worn = self.worn[..., None]
        excess = self.residual + worn * (self.own_variance * self.pull)[:, None]
        weight = (self.is_read & (self.trust > 0)) * worn / self.variance
        evidence, information = weight * excess, weight * worn
        oddest = np.abs(evidence).argmax(1)[:, None]
        rest = information.sum(1) - np.take_along_axis(information, oddest, 1)[:, 0] + 1e-9
        size = (evidence.sum(1) - np.take_along_axis(evidence, oddest, 1)[:, 0]) / rest
        whole = evidence.sum(1) / (information.sum(1) + 1e-9)
        roughness = self.noise.shape_roughness**2
        stands_out = whole**2 > 9 * (roughness + 1 / (information.sum(1) + 1e-9))
        confirmed = (size * whole > 0) & (size**2 > 4 * (roughness + 1 / rest))
        self.groove_variance = np.where(stands_out & confirmed, 4 * size**2, 0.0)

    def _reweigh(self) -> None:
        """Trust each reading by how well the others predict it."""
        fit_variance = self.worn[..., None] ** 2 * self.shape_variance[:, None]
        self.kept = np.clip(1 - fit_variance * self.trust / self.variance, 1e-3, 1)
        self.variance = self._reading_variance(self.worn[..., None] * self.shape[:, None])
        surprise = (self.residual / self.kept) ** 2 / (self.variance + fit_variance / self.kept)
        trust = np.maximum((WILD_SIGMAS**2 / np.maximum(surprise, WILD_SIGMAS**2)) ** 2, 1e-4)
        # "Less than" says nothing once the fit is already below it.
        self.trust = np.where(self.is_read & ~(self.is_bound & (self.residual < 0)), trust, 0.0)
        # Past two standard deviations an offset is taken to be a badly calibrated gauge.
        usual = self.noise.survey_offset_mm**2
        self.offset_variance = np.maximum(usual, self.offset**2 - 3 * usual)

    def _worst_cover(self, errors: Floats, depth: Floats, last: tuple[Floats, Floats]) -> Floats:
        """Draws of the least cover at `depth`, without the error that the depth itself carries."""
        gauge, lone_groove = last
        error = errors[:, -1:] + depth[:, None, None] * errors[:, :-1]
        error -= self.shape[:, :, None] * (gauge[:, None] @ error)
        believed = even_draws(SHAPE_DRAWS, 1)[0] < _LONE_GROOVE_CHANCE
        shape = self.shape[:, :, None] + lone_groove[:, :, None] * believed
        loss = np.where(self.has_position[..., None], depth[:, None, None] * shape + error, -np.inf)
        worst: Floats = (self.nominal - self.shortfall)[:, None] - loss.max(1)
        return worst

    def _lone_grooves(self) -> Floats:
        """Extra shape at deep wild readings that no other survey was worn enough to check."""
        worn = self.worn[..., None] * self.is_read
        alone = worn**2 > 0.85 * (worn**2).sum(1, keepdims=True)
        deep = alone & self._wild() & (self.residual > 0) & (self.residual < 1.5 * worn)
        extra: Floats = (deep * self.residual / np.maximum(worn, 1e-9)).max(1)
        return extra

    def _wild(self) -> Mask:
        return np.asarray((self.trust > 0) & (self.trust < 0.2))

    def profiles(self) -> list[Profile]:
        rows = np.arange(len(self.sections))
        latest = [len(s.exposure) - 1 for s in self.sections]
        size = self.covariance.shape[1]
        root = np.linalg.cholesky(self.covariance + 1e-7 * np.eye(size))
        # The cover's column is last whatever the padding, so it takes the first dimension.
        errors = root @ ndtri(np.roll(even_draws(SHAPE_DRAWS, 128)[:size], -1, axis=0))
        last = self.gauge[rows, latest], self._lone_grooves()
        cover = self.nominal - self.shortfall
        peak = np.maximum(np.max(self.shape * self.has_position, axis=1), 0.2)
        now = self.worn[rows, latest]
        end = np.maximum((cover - [s.limit_mm for s in self.sections]) / peak, now + 2)
        cover_now = self._worst_cover(errors, now, last)
        peaks = (cover_now - self._worst_cover(errors, end, last)) / (end - now)[:, None]
        peaks = np.maximum(peaks, 0.1)
        covers, wild = cover_now + peaks * now[:, None], self._wild()
        return [
            Profile(
                depth_mm=self.depth[i, :k],
                depth_variance=self.depth_variance[i, :k],
                zero_sd_mm=float(np.hypot(self.gauge[i, k - 1].sum() * self.cover_sd[i], 0.05)),
                cover_mm=float(cover[i]),
                cover_draws=covers[i],
                peak_draws=peaks[i],
                shape=self.shape[i, :p],
                offset_mm=self.offset[i, :k],
                residual_mm=self.residual[i, :k, :p],
                noise_variance=self.variance[i, :k, :p],
                wild=wild[i, :k, :p],
            )
            for i, (k, p) in enumerate(s.surveys.thickness_mm.shape for s in self.sections)
        ]

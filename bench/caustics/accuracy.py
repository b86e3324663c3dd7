"""How far a picture is from a converged reference, so that bias counts as much as noise."""

from dataclasses import dataclass

import numpy as np
from peers.error import DARK, OUTLIERS
from peers.portable import Floats

BLOCKS = 16  # Along each side, for the pattern.
MEAN_TOLERANCE, PATTERN_TOLERANCE = 0.05, 0.05


@dataclass(frozen=True)
class Accuracy:
    """All but `whole_error` leave out the worst pixels: fireflies, and glints of the lamp."""

    error: float  # Relative MSE.
    whole_error: float
    mean_gap: float  # As a share of the reference's mean.
    pattern_gap: float  # The relative RMS error of the blocks' means.

    @property
    def is_right(self) -> bool:
        return abs(self.mean_gap) <= MEAN_TOLERANCE and self.pattern_gap <= PATTERN_TOLERANCE


def shrink(picture: Floats, side: int) -> Floats:
    """Averages a square picture down to a side that divides its own."""
    factor = len(picture) // side
    return np.asarray(picture.reshape(side, factor, side, factor, 3).mean(axis=(1, 3), dtype=float))


def pixel_errors(picture: Floats, reference: Floats) -> Floats:
    return np.asarray(((picture - reference) ** 2 / (reference**2 + DARK)).mean(axis=-1))


def accuracy_of(picture: Floats, reference: Floats) -> Accuracy:
    errors = pixel_errors(picture, reference)
    is_kept = errors <= np.quantile(errors, 1 - OUTLIERS)
    # A glint that both pictures hold would otherwise be most of the mean.
    levels = reference.mean(axis=-1)
    is_counted = is_kept & (levels <= np.quantile(levels, 1 - OUTLIERS))
    blocks, true_blocks = (shrink(x * is_counted[..., None], BLOCKS) for x in (picture, reference))
    return Accuracy(
        error=float(errors[is_kept].mean()),
        whole_error=float(errors.mean()),
        mean_gap=float(blocks.mean() / true_blocks.mean() - 1),
        pattern_gap=float(pixel_errors(blocks, true_blocks).mean() ** 0.5),
    )

"""A picture's relative MSE against a reference, so that bias counts as much as noise."""

from dataclasses import dataclass

import numpy as np

from peers.portable import Floats
from peers.reference import Reference, tiles_of

DARK = 0.01  # Keeps black pixels from deciding everything (Rousselle, Knaus and Zwicker 2011).
OUTLIERS = 0.001  # The share of pixels left out, as a few fireflies would make it a lottery.
BRIGHTEST = 4  # So that lamps in view do not hide what they light from the mean.


@dataclass(frozen=True)
class Error:
    trimmed: float
    whole: float  # With no pixel left out.
    bias: float  # The part of `trimmed` that neighbouring pixels share.
    mean_gap: float  # As a share of the reference's mean.
    tile_shares: list[float]  # Of `trimmed`.


def error_of(picture: Floats, reference: Reference) -> Error:
    """With halves a and b, (x - a)(x - b) averages to the MSE of x, however noisy they are.

    Taken from two neighbouring pixels, the same product loses the noise of x too, and leaves the
    square of any bias that is smooth.
    """
    tiles, truth = np.nan_to_num(tiles_of(picture, reference.tile_step)), reference.tiles
    gaps = (tiles - reference.halves) / np.sqrt(truth**2 + DARK)
    squares = (gaps.mean(axis=0) ** 2).mean(axis=-1, keepdims=True)
    is_kept = squares <= np.quantile(squares, 1 - OUTLIERS)
    first, second = gaps * is_kept
    by_tile = (first * second).mean(axis=(1, 2, 3)) / is_kept.mean()
    across, down = first[:, :, 1:] * second[:, :, :-1], first[:, 1:] * second[:, :-1]
    is_counted = truth.max(axis=-1) < BRIGHTEST
    return Error(
        trimmed=float(by_tile.mean()),
        whole=float(gaps.prod(axis=0).mean()),
        bias=max(float(across.mean() + down.mean()) / 2, 0),
        mean_gap=float(tiles[is_counted].mean() / truth[is_counted].mean() - 1),
        tile_shares=(by_tile / by_tile.sum()).tolist(),
    )

"""Borda points from rankings."""

import numpy as np

PLACES = 3


def borda_points(images: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    """3, 2 and 1 points for the first three places, summed. 0 if shown but unplaced; NaN if never shown."""
    points = np.where((places >= 1) & (places <= PLACES), PLACES + 1 - places, 0)
    return np.where(np.bincount(images, minlength=count) > 0, np.bincount(images, points, count), np.nan)

"""The backbone's interval: quantiles of many Beta distributions at once."""

import numpy as np


def beta_quantile(a: np.ndarray, b: np.ndarray, probability: float) -> np.ndarray:
    from scipy.special import betaincinv

    return betaincinv(a, b, probability)

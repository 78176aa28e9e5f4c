"""The classic learner: the published method, and the baseline to beat.

It fits elastic-net logistic regression to the rows (winner's scores, loser's scores) with label 1 and their
mirror with label 0. By that symmetry the optimum has no intercept and coefficients (b, -b), so b is found
from the differences alone, in a quarter of the numbers. A category's weight is 2b.
"""

import warnings

import numpy as np

from curator.ranking.logistic import sigmoid
from curator.ranking.pairs import Pairs
from curator.ranking.posterior import Gaussian

C = 0.03
L1_RATIOS = (0.5, 0.6, 0.7, 0.8, 0.9)

_FOLDS = 5
_MAX_EPOCHS = 2000
_VALIDATED_PAIRS = 2000  # the ratio is chosen on about this many, and matters little once there are more


def fit_classic(scores: np.ndarray, pairs: Pairs) -> Gaussian:
    """The weights for each point of score, with their uncertainty."""
    differences = (scores[pairs.winners] - scores[pairs.losers]).astype(float)
    every = -(-len(pairs) // _VALIDATED_PAIRS)
    ratio = _best_ratio(differences[::every], pairs.ballots[::every] % _FOLDS, C * every)
    half, converged = elastic_net(differences, ratio)
    # The method has no interval of its own. This is from Fisher information, with each ballot about once.
    chances = sigmoid(differences @ half)
    information = (differences.T * (pairs.sample_weights * chances * (1 - chances))) @ differences
    penalty = (1 - ratio) / C * np.eye(len(half))
    return Gaussian(2 * half, 4 * np.linalg.inv(information + penalty), converged)


def _best_ratio(differences: np.ndarray, folds: np.ndarray, c: float) -> float:
    """The L1 ratio that orders most pairs of held-out ballots rightly."""

    def right(ratio: float) -> float:
        splits = (folds == fold for fold in np.unique(folds))
        fits = (
            (test, elastic_net(differences[~test], ratio, c, 1e-2)[0]) for test in splits if not test.all()
        )
        return sum(np.sign(differences[test] @ half).sum() for test, half in fits)

    return max(L1_RATIOS, key=right)


def elastic_net(
    differences: np.ndarray, ratio: float, c: float = C, tolerance: float = 1e-4
) -> tuple[np.ndarray, bool]:
    """b, and whether the solver reached it."""
    # Slow to import, and the default learner needs none of it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # The solver wants both labels. A row of zeros brings the other, and adds only a constant to the loss.
    rows = np.vstack([differences, np.zeros(differences.shape[1])])
    model = LogisticRegression(
        C=c,
        l1_ratio=ratio,
        solver="saga",
        fit_intercept=False,
        tol=tolerance,
        max_iter=_MAX_EPOCHS,
        random_state=0,
    )
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.linear_model\._sag")
    model.fit(rows, np.arange(len(rows)) < len(differences))
    return model.coef_[0], bool(model.n_iter_[0] < _MAX_EPOCHS)

"""The two learners as scikit-learn estimators, for anyone with top-choice data."""

import warnings
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from curator.book.ballot import Kind
from curator.ranking.features import Choice, Features
from curator.ranking.metrics import pairs_right
from curator.ranking.taste import Learner, TasteOptions, fit_taste


class _Ranker(BaseEstimator):
    _learner: ClassVar[Learner]
    # With metadata routing on, pipelines and searches pass the groups without being asked to.
    __metadata_request__fit: ClassVar = {"groups": True}
    # Pipeline.score always routes sample_weight, even as None, and fails unless a step has heard of it.
    __metadata_request__score: ClassVar = {"groups": True, "sample_weight": None}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from the winners of each group.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Scores, where more is expected to be better. NaN counts as the group's mean.
        y : array-like of shape (n_samples,)
            1 for each group's winners, else 0. A group with no winner or no loser teaches nothing.
        groups : array-like of shape (n_samples,), default=None
            The group in which each row competed, in any order. None puts all rows in one group.
        """
        scores = self._validate(X, reset=True)
        names = [str(column) for column in range(scores.shape[1])]
        taste = fit_taste(_choices(scores, y, groups), names, TasteOptions(self._learner))
        self.coef_ = taste.coefficients
        ends = np.column_stack([taste.low, taste.high])[: len(names)]
        self.coef_interval_ = ends * taste.strength / taste.units[:, None]
        if not taste.converged:
            warnings.warn(
                "The fit did not converge. Try scaling the columns.", ConvergenceWarning, stacklevel=2
            )
        self.feature_means_ = np.nansum(scores, axis=0) / np.maximum(np.isfinite(scores).sum(axis=0), 1)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """`X @ coef_`: higher is better. NaN counts as the column's mean in the training data."""
        check_is_fitted(self)
        scores = self._validate(X, reset=False)
        return (np.where(np.isnan(scores), self.feature_means_, scores) * self.coef_).sum(axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The same as `decision_function`, as is usual for rankers."""
        return self.decision_function(X)

    def score(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> float:
        """Pairwise accuracy: the share of (winner, loser) pairs in order. A tie counts a half."""
        choices = _choices(self.decision_function(X)[:, None], y, groups)
        total = sum(choice.pairs.shape[1] for choice in choices)
        right = sum(pairs_right(choice.features.scores[:, 0], choice.pairs) for choice in choices)
        return right / total if total else np.nan

    def _validate(self, X: ArrayLike, reset: bool) -> np.ndarray:
        return validate_data(
            self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=0
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class TopChoiceRanker(_Ranker):
    """Pairwise logistic regression shrunk toward equal weights, which helps from the first few picks.

    Columns that are correlated share a weight. There is nothing to tune: the data set the shrinkage.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        Log-odds of winning a pair, for one point of each feature.
    coef_interval_ : ndarray of shape (n_features, 2)
        The 95% interval of each coefficient.
    feature_means_ : ndarray of shape (n_features,)
        What stands in for a missing value in `decision_function`.

    Examples
    --------
    >>> X = [[9, 2], [3, 8], [8, 1], [2, 7]]
    >>> ranker = TopChoiceRanker().fit(X, [1, 0, 1, 0], groups=["a", "a", "b", "b"])
    >>> int(ranker.decision_function([[4, 6], [6, 4]]).argmax())
    1
    """

    _learner = "default"


class ClassicRanker(_Ranker):
    """The published baseline: elastic-net logistic regression on mirrored (winner, loser) rows.

    C is 0.03, and the L1 ratio is chosen from 0.5 to 0.9 by cross-validation. It has the attributes of
    `TopChoiceRanker`; `coef_` is each feature's first coefficient minus its second.
    """

    _learner = "classic"


def _choices(scores: np.ndarray, y: ArrayLike, groups: ArrayLike | None) -> list[Choice]:
    won = column_or_1d(y, warn=True)
    labels = np.zeros(len(won)) if groups is None else column_or_1d(groups, input_name="groups")
    check_consistent_length(scores, won, labels)
    if wrong := [value for value in won.tolist() if value not in (0, 1)]:
        raise ValueError(f"y must be 1 for winners and 0 for the others, but holds {wrong[0]!r}.")
    members: dict[object, list[int]] = {}
    for row, label in enumerate(labels.tolist()):
        if label is None or label != label:
            raise ValueError(f"groups has no value in row {row}.")
        members.setdefault(label, []).append(row)
    return [
        Choice(number, 0, Features.of_scores(scores[rows]), Kind.PICK, won[rows].astype(int))
        for number, rows in enumerate(members.values())
    ]

"""Pure numerics: learning taste from votes, measuring how well, and the composite."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curator.ranking.estimators import ClassicRanker, TopChoiceRanker

__all__ = ["ClassicRanker", "TopChoiceRanker"]


def __getattr__(name: str) -> type:
    # scikit-learn takes a second to import, and only the estimators need it.
    if name in __all__:
        from curator.ranking import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

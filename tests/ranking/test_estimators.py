import doctest
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from curator.ranking import ClassicRanker, TopChoiceRanker, estimators
from curator.ranking.classic import L1_RATIOS, C, elastic_net
from curator.ranking.taste import TasteOptions, fit_taste
from tests.support.choices import names, simulated_picks

both = pytest.mark.parametrize("ranker", [TopChoiceRanker, ClassicRanker])


def table(count=40, weights=(1.5, 0.5, 0, -1), **options):
    choices = simulated_picks(count, np.array(weights), **options)
    X = np.concatenate([choice.features.scores for choice in choices])
    y = np.concatenate([choice.values for choice in choices])
    return X, y, np.arange(count).repeat(len(X) // count)


@both
def test_learns_the_order_and_sign_of_the_weights(ranker):
    X, y, groups = table(120)
    fitted = ranker().fit(X, y, groups=groups)
    assert list(np.argsort(-fitted.coef_)) == [0, 1, 2, 3]
    assert fitted.coef_interval_[3, 1] < 0 < fitted.coef_interval_[0, 0]
    assert fitted.decision_function(X) == pytest.approx(X @ fitted.coef_)
    assert fitted.score(*table(seed=1)) > 0.85


@pytest.mark.parametrize(("ranker", "learner"), [(TopChoiceRanker, "default"), (ClassicRanker, "classic")])
def test_is_the_same_fit_as_the_product(ranker, learner):
    taste = fit_taste(simulated_picks(40, np.array((1.5, 0.5, 0, -1))), names(4), TasteOptions(learner))
    assert ranker().fit(*table()).coef_ == pytest.approx(taste.coefficients)


@pytest.mark.parametrize("ratio", [0.5, 0.9])
def test_classic_reaches_the_optimum_of_saga_on_mirrored_rows(ratio):
    X, y, groups = table()
    winners, losers = X[y == 1][groups[y == 0]], X[y == 0]
    rows = np.block([[winners, losers], [losers, winners]])
    saga = LogisticRegression(solver="saga", C=C, l1_ratio=ratio, tol=1e-9, max_iter=20_000, random_state=0)
    first, second = saga.fit(rows, np.repeat([1, 0], len(losers))).coef_.reshape(2, -1)
    assert 2 * elastic_net(winners - losers, ratio)[0] == pytest.approx(first - second, abs=1e-3)
    on_the_path = [2 * elastic_net(winners - losers, other)[0] for other in L1_RATIOS]
    assert np.abs(on_the_path - ClassicRanker().fit(X, y, groups).coef_).max(axis=1).min() < 1e-5


@both
@pytest.mark.parametrize(
    ("y", "groups"), [([0, 0, 0], [1, 1, 1]), ([1, 1, 1], [1, 1, 1]), ([1, 1, 0], [1, 2, 3])]
)
def test_with_nothing_to_learn_from_it_is_the_plain_sum(ranker, y, groups):
    coef = ranker().fit([[1, 200], [5, 100], [2, 300]], y, groups).coef_
    assert coef[0] == pytest.approx(coef[1])
    assert coef[0] > 0


@both
def test_no_rows_at_all(ranker):
    assert list(ranker().fit(np.empty((0, 2)), [], []).predict([[1, 1], [2, 2]]).argsort()) == [0, 1]


@both
def test_several_winners_missing_scores_and_useless_columns(ranker):
    X, _, groups = table(60)
    y = (X[:, 0].reshape(60, -1).argsort().argsort() >= 6).ravel()
    X = np.column_stack([X, np.full(len(X), 0.1), np.full(len(X), np.nan)])
    X[::7, 1] = X[::11] = np.nan
    fitted = ranker().fit(X, y, groups)
    assert fitted.coef_[0] > 3 * np.abs(fitted.coef_[1:]).max()
    assert np.isfinite(fitted.decision_function(X)).all()


def test_order_of_rows_and_columns_and_names_of_groups_do_not_matter():
    X, y, groups = table()
    order = np.random.default_rng(0).permutation(len(X))
    shuffled = TopChoiceRanker().fit(X[order, ::-1], y[order], [f"p{group}" for group in groups[order]])
    assert shuffled.coef_[::-1] == pytest.approx(TopChoiceRanker().fit(X, y, groups).coef_)


def test_columns_may_have_units_of_their_own():
    X, y, groups = table(60)
    units = [0.001, 1, 1000, 100_000]
    X_test, *test = table(seed=1)
    assert TopChoiceRanker().fit(X * units, y, groups).score(X_test * units, *test) > 0.85


def test_a_column_that_is_tiny_by_luck_does_not_swamp_the_rest():
    X, y, groups = table(5, (1, 1, 1))
    rare = np.where(np.arange(len(X)) == 0, 1e-4, 0)
    coef = TopChoiceRanker().fit(np.column_stack([X / 10, rare]), y, groups).coef_
    assert abs(coef[-1]) < coef[:-1].max()


def test_five_picks_never_do_much_worse_than_the_plain_sum_when_it_is_right():
    test = table(200, [0.5] * 10, seed=99)
    plain = TopChoiceRanker().fit(test[0], 0 * test[1], test[2]).score(*test)
    learned = [TopChoiceRanker().fit(*table(5, [0.5] * 10, seed=seed)).score(*test) for seed in range(10)]
    assert np.mean(learned) > plain - 0.03


@both
def test_works_with_the_rest_of_scikit_learn(ranker):
    X, y, groups = table()
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X))[::-1])
    fitted = pickle.loads(
        pickle.dumps(clone(ranker()).fit(frame, pd.Series(y), pd.Series(groups).astype(str)))
    )
    assert list(fitted.feature_names_in_) == list("abcd")
    assert fitted.coef_ == pytest.approx(ranker().fit(X, y, groups).coef_)
    pipeline = make_pipeline(StandardScaler(), ranker())
    pipeline.fit(X, y, **{f"{ranker.__name__.lower()}__groups": groups})
    assert pipeline.decision_function(X).shape == y.shape
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(
            pipeline, X, y, cv=GroupKFold(4), params={"groups": groups}, error_score="raise"
        )
    assert scores.mean() > 0.8


@pytest.mark.parametrize(
    ("X", "y", "groups", "message"),
    [
        ([[1], [2]], [0, 2], [1, 1], "holds 2"),
        ([[1], [2]], [0, 1], [1], "inconsistent"),
        ([[1], [2]], [0, 1], [1, np.nan], "row 1"),
        ([[1], [np.inf]], [0, 1], [1, 1], "infinity"),
    ],
)
def test_bad_input_is_named(X, y, groups, message):
    with pytest.raises(ValueError, match=message):
        TopChoiceRanker().fit(X, y, groups)


def test_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        TopChoiceRanker().decision_function([[1]])


def test_the_documented_examples_run():
    assert doctest.testmod(estimators).failed == 0
    page = (Path(__file__).parents[2] / "docs" / "ranking.md").read_text(encoding="utf-8")
    example = doctest.DocTestParser().get_doctest(re.sub("```.*", "", page), {}, "ranking.md", None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys
from curator.ranking import advice, composite, duels, history
assert not {"sklearn", "scipy"} & set(sys.modules)
from curator.ranking import ClassicRanker, TopChoiceRanker
assert not {"PySide6", "llama_cpp"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("ranker", "limit"), [(TopChoiceRanker, "posterior._MAX_STEPS"), (ClassicRanker, "classic._MAX_EPOCHS")]
)
def test_a_fit_that_does_not_converge_says_so(ranker, limit, monkeypatch):
    monkeypatch.setattr(f"curator.ranking.{limit}", 1)
    with pytest.warns(ConvergenceWarning, match="Try scaling"):
        ranker().fit(*table())

import numpy as np
import pandas as pd
import pytest
from oracles import draw
from sklearn import ensemble
from tables import friedman, mixed_table

import sqlforest as sf
from sqlforest.models import forest
from sqlforest.tree import scoring

SMALL = {"max_depth": 3, "min_split": 5, "min_leaf": 1}


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("by_case", [False, True])
def test_bagging_is_a_cart_for_each_bag_and_out_of_bag_uses_only_the_others(monkeypatch, exact, by_case):
    monkeypatch.setattr(scoring, "prefers_case", lambda *_: by_case)
    table = mixed_table(1, 120, missing=0.1)
    model = sf.fit(table, "y", "bagging", trees=4, exact=exact, seed=5, **SMALL)
    bags = [draw(5, tree + 1, 120, 120) - 1 for tree in range(4)]
    trees = [sf.fit(table.iloc[bag], "y", cp=0, folds=0, **SMALL) for bag in bags]
    estimates = np.array([tree.predict(table)["prediction"] for tree in trees])
    np.testing.assert_allclose(model.predict(table)["prediction"], estimates.mean(axis=0))

    unseen = np.ma.array(estimates, mask=[np.isin(np.arange(120), bag) for bag in bags])
    misses = [unseen[: k + 1].mean(axis=0) - table["y"].to_numpy() for k in range(4)]
    np.testing.assert_allclose(model.summary().curve, [np.sqrt((miss**2).mean()) for miss in misses])
    has_estimate = ~misses[-1].mask
    expected = {"n": has_estimate.sum(), "left_out": (~has_estimate).sum(), "rmse": np.sqrt((misses[-1] ** 2).mean())}
    assert model.oob == pytest.approx(
        expected | {"r2": 1 - expected["rmse"] ** 2 / table["y"][has_estimate].var(ddof=0)}
    )
    gains = pd.concat([tree.importance for tree in trees]).groupby("predictor")["impurity"].mean()
    assert model.importance.set_index("predictor")["impurity"].to_dict() == pytest.approx(gains.to_dict())


def test_a_node_that_draws_only_constant_predictors_draws_again():
    table = pd.DataFrame({"a": [0, 1] * 100, "b": list("ppqq") * 50, "c": 1, "d": "same"})
    table["y"] = table["a"] + 2 * (table["b"] == "q")
    assert sf.fit(table, "y", "forest", trees=10, mtry=1).evaluate(table)["rmse"] < 1e-9


def test_a_tied_vote_goes_to_the_first_class():
    table = mixed_table(2, classes=3)
    scored = sf.fit(table, "y", "forest", trees=2).predict(mixed_table(3))
    shares = scored.filter(like="probability_")
    assert (shares.max(axis=1) == 0.5).sum() > 10
    assert scored["prediction"].tolist() == shares.idxmax(axis=1).str.removeprefix("probability_").tolist()


def test_permutation_importance_finds_what_matters():
    model = sf.fit(friedman(4, 1500), "y", "forest", trees=20, max_depth=6, importance="permutation")
    rise = model.importance.set_index("predictor")["permutation"]
    assert rise[["x0", "x1", "x3"]].min() > 15 and rise[["x5", "x6", "x7"]].abs().max() < 5


@pytest.mark.parametrize("classes", [0, 2])
def test_boosting_without_sampling_matches_scikit_learn(classes):
    table = friedman(5, 300).astype("float32").astype(float)
    x, y = table.drop(columns="y"), table["y"] > 14 if classes else table["y"]
    # For classes, scikit-learn splits by the gradient alone, which only the first round's equal hessians make the same.
    rounds = 1 if classes else 10
    options = {"trees": rounds, "max_depth": 2, "subsample": 1, "l2": 0, "mtry": 8, "min_leaf": 1, "exact": True}
    scored = sf.fit(x.assign(y=y), "y", "boost", learning_rate=0.3, **options).predict(x)
    peer = ensemble.GradientBoostingClassifier if classes else ensemble.GradientBoostingRegressor
    peer = peer(n_estimators=rounds, max_depth=2, learning_rate=0.3).fit(x, y)
    np.testing.assert_allclose(
        scored.iloc[:, -1], peer.predict_proba(x)[:, 1] if classes else peer.predict(x), rtol=1e-8
    )


def test_softmax_takes_newton_steps():
    table = pd.DataFrame({"x": np.repeat([0, 1], 30), "y": list("a" * 15 + "b" * 14 + "cab" + "c" * 28)})
    options = {"trees": 3, "max_depth": 1, "subsample": 1, "l2": 2, "learning_rate": 0.5}
    observed, x = pd.get_dummies(table["y"]).astype(float), table["x"]
    scores = observed * 0 + np.log(observed.mean())
    for _ in range(3):
        p = np.exp(scores).div(np.exp(scores).sum(axis=1), axis=0)
        scores += 0.5 * (observed - p).groupby(x).transform("sum") / ((p * (1 - p)).groupby(x).transform("sum") + 2)
    expected = np.exp(scores).div(np.exp(scores).sum(axis=1), axis=0)
    np.testing.assert_allclose(
        sf.fit(table, "y", "boost", **options).predict(table).filter(like="probability"), expected
    )


def test_boosting_stops_early_on_noise_and_keeps_the_best_round():
    table = friedman(6, 200).assign(y=np.random.default_rng(6).normal(size=200))
    summary = sf.fit(table, "y", "boost", patience=4).summary()
    assert len(summary.curve) < 30 and summary.trees == np.argmin(summary.curve) + 1


@pytest.mark.parametrize("classes", [2, 3])
def test_adaboost_matches_scikit_learn(classes):
    table = friedman(7, 300).astype("float32").astype(float)
    x, y = table.drop(columns="y"), pd.qcut(table["y"], classes, labels=False)
    model = sf.fit(x.assign(y=y), "y", "adaboost", task="classification", trees=12, exact=True)
    peer = ensemble.AdaBoostClassifier(n_estimators=12, random_state=0).fit(x, y)
    np.testing.assert_allclose(model.fitted.tree_weights, peer.estimator_weights_, rtol=1e-6)
    assert model.predict(x)["prediction"].tolist() == peer.predict(x).tolist()


@pytest.mark.parametrize("model", ["cart", "br", "forest", "boost"])
def test_the_same_seed_gives_the_same_file_on_any_threads_memory_and_batches(tmp_path, monkeypatch, model):
    # Enough rows for the engine to share the sums among its threads.
    friedman(8, 260_000, 5).to_parquet(tmp_path / "t.parquet", row_group_size=20_000)
    options = {"max_depth": 3, "folds": 2} | ({"trees": 3} if model in ("forest", "boost") else {})
    sf.fit(tmp_path / "t.parquet", "y", model, threads=1, out=tmp_path / "one.json", **options)
    monkeypatch.setattr(forest, "MOST_TREES_A_BATCH", 2)
    monkeypatch.setattr(scoring, "MOST_TREES", 1)
    sf.fit(tmp_path / "t.parquet", "y", model, threads=8, memory_limit="300MB", out=tmp_path / "eight.json", **options)
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "eight.json").read_bytes()


def test_another_seed_gives_another_forest():
    first, second = (sf.fit(mixed_table(9), "y", "forest", trees=2, max_depth=2, seed=seed) for seed in (1, 2))
    assert first.oob != second.oob

"""Default models' errors on real tables, beside scikit-learn's: python benchmarks/accuracy.py

Each table is split at random a few times, and both sides learn from the same three quarters. It also counts how often
`compare` names a winner between two models that are truly equal.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble
from tables import nyc_table

import sqlforest as sf

PENGUINS = Path(__file__).resolve().parents[1] / "data" / "penguins.csv"
SPLITS = 3
SIMULATIONS = 400
FOLDS = 5


def real_tables():
    def bundled(load, has_classes):
        table = load(as_frame=True).frame
        return table.astype({"target": str}) if has_classes else table

    def about(table, target):
        return table.dropna(subset=target).rename(columns={target: "target"})

    weather = nyc_table("weather.csv").drop(columns=["year", "time_hour", "dewp"]).sample(5_000, random_state=1)
    planes = nyc_table("planes.csv").drop(columns=["tailnum", "model"])
    flights = nyc_table("flights.csv.zip").dropna(subset="arr_delay").sample(8_000, random_state=1)
    flights["late"] = np.where(flights["arr_delay"] > 15, "late", "on time")
    known_before = ["month", "day", "sched_dep_time", "carrier", "origin", "dest", "distance", "late"]
    return {
        "diabetes": bundled(datasets.load_diabetes, False),
        "penguins, body mass": about(pd.read_csv(PENGUINS), "body_mass_g"),
        "New York weather, temperature": about(weather, "temp"),
        "New York planes, year built": about(planes, "year"),
        "breast cancer": bundled(datasets.load_breast_cancer, True),
        "penguins, sex": about(pd.read_csv(PENGUINS), "sex"),
        "New York flights, late": about(flights[known_before], "late"),
    }


def errors(table, model, seed):
    """Ours, scikit-learn's with the same share of predictors at each node, and its default's."""
    has_classes = not pd.api.types.is_numeric_dtype(table["target"])
    is_test = np.random.default_rng(seed).permutation(len(table)) < len(table) // 4
    ours = sf.fit(table[~is_test], "target", model, seed=seed, threads=1).evaluate(table[is_test], threads=1)

    x, y = pd.get_dummies(table.drop(columns="target")), table["target"]
    kind = "Classifier" if has_classes else "Regressor"
    if model == "boost":
        peers = [getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=seed)] * 2
    else:
        # Its regression forest tries every predictor at each node, which is our bagging.
        forest = getattr(ensemble, f"RandomForest{kind}")
        peers = [forest(random_state=seed, max_features="sqrt" if has_classes else 1 / 3), forest(random_state=seed)]
    estimates = [peer.fit(x[~is_test], y[~is_test]).predict(x[is_test]) for peer in peers]
    if has_classes:
        return ours["error_rate"], *(np.mean(estimated != y[is_test]) for estimated in estimates)
    return ours["rmse"], *(np.sqrt(np.mean((estimated - y[is_test]) ** 2)) for estimated in estimates)


def names_a_winner(seed, folds):
    """The simulated target depends alike on x and z. None if cart always chose to split on x, as dtr must."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.integers(0, 2, 400), "z": rng.integers(0, 2, 400)})
    table["y"] = table["x"] + table["z"] + rng.normal(size=400)
    result = sf.compare(table, "y", models="dtr,cart", structure="x", max_depth=1, folds=folds, seed=seed, threads=1)
    if folds:
        figures = [[fold["rmse"] for fold in model] for model in result.comparison.cross_validation.by_fold.values()]
    else:
        figures = result.holdout.filter(like="estimated_").to_numpy().T
    return None if np.allclose(*figures) else result.verdict.best is not None


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| table | model | error | scikit-learn's | ratio | its default |\n| --- | --- |" + " ---: |" * 4)
    with ProcessPoolExecutor(2) as pool:
        runs = {
            (name, model): [pool.submit(errors, table, model, seed) for seed in range(1, SPLITS + 1)]
            for name, table in real_tables().items()
            for model in ("forest", "boost")
        }
        for (name, model), splits in runs.items():
            ours, theirs, default = np.mean([split.result() for split in splits], axis=0)
            print(
                f"| {name} | `{model}` | {ours:.4g} | {theirs:.4g} | {ours / theirs:.3f} | {default:.4g} |", flush=True
            )
        for folds, evidence in ((0, "the hold-out"), (FOLDS, f"{FOLDS} folds")):
            named = pool.map(names_a_winner, range(SIMULATIONS), repeat(folds))
            verdicts = [found for found in named if found is not None]
            print(f"\nBetween equal models, {evidence} named a winner in {sum(verdicts)} of {len(verdicts)} runs.")


if __name__ == "__main__":
    main()

import numpy as np
import pandas as pd
import pytest

import sqlforest as sf
from sqlforest.tree.thresholds import BinnedNumbers


@pytest.mark.parametrize("seed", range(5))
def test_a_threshold_parts_the_values_as_their_midpoint_does(seed):
    rng = np.random.default_rng(seed)
    values = [np.unique(rng.lognormal(0, 2, size).round(1)) for size in (8, 200)]
    binned = BinnedNumbers({2 * k: [(x, x) for x in column] for k, column in enumerate(values)}, 3)
    pairs = [(k, a, b) for k, column in enumerate(values) for b in range(len(column)) for a in range(b)]
    expected = [1 + (values[k] < (values[k][a] + values[k][b]) / 2).sum() for k, a, b in pairs]
    k, below, above = np.array(pairs).T
    assert binned.between(2 * k, below + 1, above + 1).tolist() == expected


def test_a_bin_of_many_values_goes_the_way_of_its_centre():
    binned = BinnedNumbers({0: [(0, 1), (2, 9), (10, 11), (12, 13)]}, 1)
    assert binned.between(np.array([0, 0]), np.array([1, 1]), np.array([3, 4])).tolist() == [2, 3]


@pytest.mark.parametrize("extreme", [np.inf, 1.7e308])
def test_extreme_values_stay_on_their_own_sides(extreme):
    table = pd.DataFrame(
        {"x": [-extreme, -1, 0, 1, extreme] * 20, "z": list("abbba") * 20, "y": [0, 50, 50, 50, 1] * 20}
    )
    model = sf.fit(table, "y", "bagging", trees=3)
    np.testing.assert_allclose(model.predict(table)["prediction"], table["y"], atol=1e-9)

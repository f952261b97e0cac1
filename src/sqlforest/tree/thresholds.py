"""Thresholds on binned numbers. While trees grow, one is a code: the first that lies above it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqlforest.tree.binning import Edges, cuts_between, merges_values
from sqlforest.tree.nodes import Array, Nodes, Split


@dataclass(frozen=True)
class BinnedNumbers:
    edges: dict[int, Edges]
    predictors: int
    """How many there are, binned or not."""

    @cached_property
    def cuts(self) -> dict[int, list[float]]:
        return {number: cuts_between(edges) for number, edges in self.edges.items()}

    @property
    def merges_values(self) -> bool:
        return any(map(merges_values, self.edges.values()))

    def between(self, predictor: Array, code: Array, next_code: Array) -> Array:
        """The threshold nearest to CART's, which is midway between a node's neighbouring values, for each pair."""
        low, high = self._lows, self._highs
        # Halves can't overflow, and an infinite pair has no middle, so it takes the next code.
        with np.errstate(invalid="ignore"):
            middle = high[predictor, code] / 2 + low[predictor, next_code] / 2
            first, last = code + 1, next_code
            while (is_open := first < last).any():
                tried = (first + last) // 2
                is_below = is_open & (low[predictor, tried] / 2 + high[predictor, tried] / 2 < middle)
                first, last = np.where(is_below, tried + 1, first), np.where(is_below, last, tried)
        return first

    def in_real_units(self, nodes: Nodes) -> Nodes:
        if not self.edges:
            return nodes
        starts = self._by_code(self.cuts, first_code=2)

        def real(predictor: Array, threshold: Array) -> Array:
            is_code = np.isfinite(threshold)
            return np.where(is_code, starts[predictor, np.where(is_code, threshold, 0).astype(int)], threshold)

        def real_splits(by_node: dict[int, list[Split]]) -> dict[int, list[Split]]:
            return {
                node: [replace(s, threshold=float(real(np.array(s.predictor), np.array(s.threshold)))) for s in splits]
                for node, splits in by_node.items()
            }

        return replace(
            nodes,
            threshold=real(nodes.predictor, nodes.threshold),
            surrogates=real_splits(nodes.surrogates),
            competitors=real_splits(nodes.competitors),
        )

    @cached_property
    def _lows(self) -> Array:
        return self._by_code({number: [low for low, _ in edges] for number, edges in self.edges.items()})

    @cached_property
    def _highs(self) -> Array:
        return self._by_code({number: [high for _, high in edges] for number, edges in self.edges.items()})

    def _by_code(self, values: dict[int, list[float]], first_code: int = 1) -> Array:
        table = np.full((self.predictors, max(map(len, values.values()), default=0) + first_code), np.nan)
        for predictor, listed in values.items():
            table[predictor, first_code : first_code + len(listed)] = listed
        return table

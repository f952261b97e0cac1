"""The search for each node's best split in two, and for its competitors and surrogates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sqlforest.db.workspace import Arrays, Workspace
from sqlforest.sources.features import MISSING, midpoint
from sqlforest.tree.coding import CodedTable, slots
from sqlforest.tree.criteria import AGREEMENT
from sqlforest.tree.grower import Level, Splits, larger_branch, route, sorted_by
from sqlforest.tree.nodes import Array, Split
from sqlforest.tree.scans import scans

# rpart's rule: a surrogate on a number must send at least this many rows each way.
SURROGATE_MIN_LEAF = 2
# Narrowing looks first at coarse bins of about this many rows, and needs this many of them to rule much out.
ROWS_A_COARSE_BIN = 16
FEWEST_COARSE_BITS, MOST_COARSE_BITS = 4, 9


@dataclass(frozen=True)
class _Choices:
    """Each node's best cuts, by node and then by choice."""

    table: str
    routes_table: str | None
    columns: Arrays
    routes: Array
    """Rows of (node, choice, code, branch)."""

    def as_splits(self, first_choice: int, score: Array, adjusted: Array) -> dict[int, list[Split]]:
        routes: dict[tuple[int, int], dict[int, int]] = {}
        for node, choice, code, branch in self.routes.tolist():
            routes.setdefault((node, choice), {})[code] = branch
        fields = [self.columns[name].tolist() for name in ("node", "choice", "predictor", "threshold", "flipped")]
        found: dict[int, list[Split]] = {}
        for node, choice, predictor, threshold, below, *scores in zip(*fields, score, adjusted, strict=True):
            if choice >= first_choice:
                split = Split(predictor, threshold, routes.get((node, choice), {}), below, *map(float, scores))
                found.setdefault(node, []).append(split)
        return found


@dataclass
class BinarySearch:
    workspace: Workspace
    table: CodedTable
    min_leaf: int
    classes: int = 0
    mtry: int | None = None
    """Predictors to draw at each node, if not all."""
    mtry_seed: int = 0
    surrogates: int = 0
    competitors: int = 0
    subset_levels: int = 0
    """With more than two classes, every subset of a node's levels is tried if it has no more than this many."""
    narrows: bool = False
    """Rule most cuts out by a bound, and weigh only the rest. The best is still exact, but competitors may not be."""

    def __post_init__(self) -> None:
        self._orderings = self._upload_orderings(self.classes if self.classes > 2 else 1)
        self._surrogate_orderings = self._upload_orderings(1) if self.surrogates else None
        self._subsets = self._upload_subsets() if self.classes > 2 and self._has_levels else None

    def split(self, level: Level) -> Splits:
        found = self._best_cuts(level, self.min_leaf, 1 + self.competitors)
        best = {name: values[found.columns["choice"] == 0] for name, values in found.columns.items()}
        gain = found.columns["gain"] * level.criterion.real_gain
        splits = Splits(
            node=best["node"],
            children=np.full(len(best["node"]), 2),
            predictor=best["predictor"],
            threshold=best["threshold"],
            gain=best["gain"] * level.criterion.real_gain,
            routes=found.routes[found.routes[:, 1] == 0][:, [0, 2, 3]],
            rules=[(found.table, found.routes_table, 0)],
            competitors=found.as_splits(1, gain, np.zeros(len(gain))) if self.competitors else {},
        )
        return self._with_surrogates(level, splits) if self.surrogates and len(splits.node) else splits

    def _with_surrogates(self, level: Level, splits: Splits) -> Splits:
        """A surrogate is the cut on another predictor that best agrees with the split, so the same search finds it."""
        workspace = self.workspace
        sided = route(workspace, self.table, level.members, splits.rules, sided=True, w=level.criterion.w)
        context = {"criterion": AGREEMENT, "w": "w", "sums": AGREEMENT.all_sums, "carried": [], "risk_floor": 0}
        context["words"] = []
        nodes = workspace.create("sides", "grow/totals", members=sided, min_split=0, depth=0, max_depth=1, **context)
        totals = sorted_by(workspace.arrays(nodes), "node")
        agreement = replace(level, members=sided, nodes=nodes, criterion=AGREEMENT)
        found = self._best_cuts(agreement, SURROGATE_MIN_LEAF, self.surrogates, primary=splits.rules[0][0])
        workspace.drop(sided)

        at = np.searchsorted(totals["node"], found.columns["node"])
        total, majority = totals["w"][at], np.maximum(totals["s1"], totals["w"] - totals["s1"])[at]
        agreed = found.columns["gain"]
        tried = range(int(found.columns["choice"].max(initial=0)) + 1)
        return replace(
            splits,
            rules=splits.rules + [(found.table, found.routes_table, choice) for choice in tried],
            majority=nodes,
            otherwise=larger_branch(totals["w"] - totals["s1"], totals["s1"]),
            surrogates=found.as_splits(0, agreed / total, (agreed - majority) / (total - majority)),
        )

    def _best_cuts(self, level: Level, min_leaf: int, choices: int, primary: str | None = None) -> _Choices:
        workspace, table, criterion = self.workspace, self.table, level.criterion
        mtry = None if primary else self.mtry
        shared = {"nodes": level.nodes, "places": table.places, "criterion": criterion, "w": criterion.w}
        context = {
            "members": level.members,
            "sums": criterion.searched_sums,
            "mtry": mtry,
            "mtry_seed": self.mtry_seed,
            "orderings": self._surrogate_orderings if primary else self._orderings,
            "subsets": self._subsets,
            "node_count": level.size,
            "predictors": len(table.features),
            "most_orderings": max(2, self.classes, 2 ** (self.subset_levels - 1) if self._subsets else 0),
            "most_subset_levels": self.subset_levels if self._subsets and not primary else 0,
            "needs_sort_key": self._has_levels or self._learns_missing.any(),
            "skips_missing": bool(self.surrogates),
            "min_leaf": min_leaf,
            **shared,
        }
        windows = self._windows(level, context) if self.narrows and not primary else ""
        reading = scans(table, level, mtry, by_node=bool(windows))
        cuts = workspace.create("cuts", "grow/cuts", scans=reading, windows=windows, **context)
        choosing = {"choices": choices, "primary": primary, "shuffles_ties": bool(mtry)}
        splits = workspace.create("splits", "grow/splits", cuts=cuts, bins=table.bins, **choosing, **shared)
        columns = sorted_by(workspace.arrays(splits), "node", "choice")
        columns["threshold"] = self._thresholds(columns)
        routes_table, routes = None, np.zeros((0, 4), np.int64)
        if (columns["is_ordered"] == 0).any() or self._learns_missing[columns["predictor"]].any():
            routes_table = workspace.create("routes", "grow/routes", cuts=cuts, splits=splits)
            found = sorted_by(workspace.arrays(routes_table), "node", "choice", "code")
            routes = np.column_stack([found[name] for name in ("node", "choice", "code", "branch")]).astype(np.int64)
        workspace.drop(cuts, windows)
        return _Choices(splits, routes_table, columns, routes)

    def _windows(self, level: Level, context: dict[str, Any]) -> str:
        """A table of where each node's best cut on each number may lie, if that is worth finding."""
        workspace, table = self.workspace, self.table
        bits = min(MOST_COARSE_BITS, (level.rows // level.open_nodes // ROWS_A_COARSE_BIN).bit_length() - 1)
        steps = {
            predictor: 2 ** (word.bits - bits)
            for word in table.words
            for predictor in word.predictors
            if word.bits > bits and not table.features[predictor].is_categorical
        }
        if bits < FEWEST_COARSE_BITS or max(steps.values(), default=0) < ROWS_A_COARSE_BIN:
            return ""
        reading = scans(table, level, self.mtry, most_bits=bits)
        cuts = workspace.create("cuts", "grow/cuts", scans=reading, windows="", **context | {"most_subset_levels": 0})
        listed = workspace.values({"predictor": list(steps), "step": list(steps.values())})
        windows = workspace.create("windows", "grow/windows", cuts=cuts, steps=listed)
        workspace.drop(cuts)
        return windows

    def _thresholds(self, columns: Arrays) -> Array:
        thresholds = np.where(columns["is_ordered"] == 0, np.nan, -np.inf)
        has_value = (columns["is_ordered"] == 1) & (columns["code"] != MISSING)
        cut = {name: values[has_value] for name, values in columns.items()}
        if self.table.bins:
            thresholds[has_value] = list(map(midpoint, cut["low"].tolist(), cut["high"].tolist()))
        else:
            code, next_code = cut["code"].astype(np.int64), cut["next_code"].astype(np.int64)
            thresholds[has_value] = self.table.binned.between(cut["predictor"], code, next_code)
        return thresholds

    @cached_property
    def _has_levels(self) -> bool:
        return any(feature.is_categorical for feature in self.table.features)

    @cached_property
    def _learns_missing(self) -> Array:
        return np.array([f.had_missing and not f.is_categorical and not self.surrogates for f in self.table.features])

    def _upload_orderings(self, for_levels: int) -> str:
        rows = []
        for slot, (predictor, *_) in enumerate(slots(self.table.words)):
            is_ordered = not self.table.features[predictor].is_categorical
            count = 1 + int(self._learns_missing[predictor]) if is_ordered else for_levels
            rows += [(slot, predictor, ordering, int(is_ordered)) for ordering in range(count)]
        names = ("slot", "predictor", "ordering", "is_ordered")
        return self.workspace.upload("orderings", dict(zip(names, np.array(rows).T, strict=True)))

    def _upload_subsets(self) -> str:
        # A subset and its complement are the same split, so the last level is never in one.
        sizes = range(2, self.subset_levels + 1)
        levels, subset = np.array([(size, bits) for size in sizes for bits in range(1, 2 ** (size - 1))]).T
        return self.workspace.upload("subsets", {"levels": levels, "subset": subset})

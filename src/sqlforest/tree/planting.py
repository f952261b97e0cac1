"""Starts trees from their rows. A bag, a fold and a boosting round differ only in each row's copies and its sums."""

from dataclasses import dataclass, replace

import numpy as np

from sqlforest.db.workspace import Workspace
from sqlforest.tree.criteria import Criterion
from sqlforest.tree.grower import Grower
from sqlforest.tree.nodes import Array, Nodes
from sqlforest.tree.routing import CodeTests, case_expression
from sqlforest.tree.scoring import fits_case, score_trees
from sqlforest.tree.sorting import RowsToScore

# A node chooses its split from the sample only if it has this many rows in it. Smaller ones wait for all their rows.
LEAST_SAMPLE_ROWS_IN_NODE = 200
# Thinning by less than this saves less than the extra passes over every row cost.
LEAST_STRIDE = 3


@dataclass(frozen=True)
class Planting:
    keys: list[int]
    """A seeded number for each tree."""
    copies: str
    """A relation of (unit, tree, copies)."""
    unit: str
    """SQL for a row's unit."""


@dataclass(frozen=True)
class Thinning:
    """Keeps about one row in `stride`, and more of those that matter most: a rare class, or a long tail."""

    stride: int
    surprise: str
    """SQL for how far a row lies from what is usual."""
    mean_surprise: float

    def row_stride(self, workspace: Workspace) -> str:
        number, d = workspace.dialect.quote_float, workspace.d
        usual = number(max(3 * self.mean_surprise, 1e-30))
        shorter = d.bigint(f"CEILING({number(self.stride)} * {usual} / ({self.surprise}))")
        return f"CASE WHEN {self.surprise} > {usual} THEN {shorter} ELSE {self.stride} END"


def grow_trees(
    grower: Grower,
    planting: Planting,
    criterion: Criterion,
    thinning: Thinning | None = None,
    every_row: RowsToScore | None = None,
) -> Nodes:
    """Grow each tree. With `thinning`, large nodes choose their splits from a sample; all sums are of every row."""
    workspace, carried = grower.workspace, ["node_key"] if grower.search.mtry else []
    with workspace.planning_as_written():
        top, keys = _grow_from_roots(grower, planting, criterion, carried, thinning)
        if not thinning:
            return top
        rows = (every_row or RowsToScore(workspace, grower.table)).for_trees(top)
        scored = ""
        if not fits_case(workspace, top):
            table, numbers = grower.table, np.arange(len(top))
            rows = scored = score_trees(
                workspace, top, numbers, rows, table.count, table.columns, (), table.scored_words
            )
        counted, landed = grower.totals(_members(grower, planting, criterion, rows, top), criterion, [], -1, len(top))
        workspace.drop(counted)
        top = replace(
            top, **criterion.describe({name: top.summed_upwards(landed[name]) for name in criterion.all_sums})
        )
        leaves = np.flatnonzero((landed["is_open"] == 1) & ~top.is_split & (top.depth < grower.stops.max_depth))
        if not len(leaves):
            workspace.drop(scored)
            return top

        resumed = workspace.upload(
            "resumed",
            {"leaf": leaves, "node": np.arange(len(leaves)), "node_key": keys[leaves], "depth": top.depth[leaves]},
        )
        wanted = top.summed_upwards(np.bincount(leaves, minlength=len(top))) > 0
        members = _members(grower, planting, criterion, rows, top, resumed, wanted)
        members = workspace.create("members", "prepare/copy", rows=members)
        workspace.drop(resumed, scored)
        return top.grafted(leaves, grower.grow(members, len(leaves), criterion, [*carried, "depth"])[0])


def _grow_from_roots(
    grower: Grower, planting: Planting, criterion: Criterion, carried: list[str], thinning: Thinning | None
) -> tuple[Nodes, Array]:
    """The trees, or with `thinning` as much of them as a sample can choose, and each node's key."""
    workspace, trees = grower.workspace, len(planting.keys)
    # If one row is enough for a leaf, the sample's own counts aren't needed, and there is one sum fewer.
    scales_n = grower.search.min_leaf == 1 and criterion.kind != "newton"
    if thinning:
        least = LEAST_SAMPLE_ROWS_IN_NODE * (thinning.stride if scales_n else 1)
        grower = replace(grower, stops=replace(grower.stops, min_split=max(grower.stops.min_split, least)))
        criterion = criterion if scales_n else criterion.with_weight()
    members = workspace.create(
        "members",
        "grow/plant",
        rows=grower.table.rows,
        words=grower.table.words,
        copies=planting.copies,
        unit=planting.unit,
        roots=workspace.values({"tree": range(trees), "node_key": planting.keys}) if carried or thinning else None,
        carried=carried,
        terms=criterion.terms,
        stride=thinning.row_stride(workspace) if thinning else None,
        scales_n=scales_n,
        merged=False,
    )
    nodes, totals = grower.grow(members, trees, criterion, carried)
    return nodes, totals.get("node_key", np.zeros(len(nodes), np.int64))


def _members(
    grower: Grower,
    planting: Planting,
    criterion: Criterion,
    rows: str,
    top: Nodes,
    resumed: str | None = None,
    wanted: Array | None = None,
) -> str:
    """Every row of every tree at its node in `top`, or only those at the resumed leaves, under `wanted` nodes."""
    workspace, table = grower.workspace, grower.table
    tests, is_scored = CodeTests(workspace.dialect), not fits_case(workspace, top)
    cases = {
        tree: f"t{tree}" if is_scored else case_expression(top, root, tests, str, wanted)
        for tree, root in enumerate(top.roots.tolist())
        if wanted is None or wanted[root]
    }
    return workspace.subquery(
        "grow/place",
        rows=rows,
        copies=planting.copies,
        unit=planting.unit,
        columns=table.columns,
        cases=cases,
        nodes=resumed,
        words=table.words if resumed else [],
        terms=criterion.terms,
    )

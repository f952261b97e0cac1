"""CART as rpart grows it: one tree, and one more for each fold, all grown together and then pruned."""

from dataclasses import dataclass
from math import comb

import numpy as np

from sqlforest import progress
from sqlforest.db.workspace import Workspace
from sqlforest.models.fitted import FittedModel, importance_of, plural
from sqlforest.models.folds import with_folds
from sqlforest.models.learning import Learning, prepare
from sqlforest.results import CpRow
from sqlforest.settings import Settings
from sqlforest.sources.dataset import Dataset
from sqlforest.sources.features import Feature
from sqlforest.sources.rows import extend
from sqlforest.tree import draws, pruning
from sqlforest.tree.nodes import NONE, Array, Nodes
from sqlforest.tree.planting import Planting, grow_trees
from sqlforest.tree.scoring import batches, score_trees
from sqlforest.tree.sorting import RowsToScore

SAMPLE_ROWS = 600_000
SUBSET_LEVELS = 12
COMPETITORS = 4


def with_defaults(settings: Settings) -> Settings:
    settings = settings.with_defaults(min_split=20, max_depth=30, cp=0.01, folds=10)
    return settings.with_defaults(min_leaf=max(1, round((settings.min_split or 0) / 3)))


@dataclass(frozen=True)
class GrownTrees:
    """Tree 0 learned from every row, and tree k from all but fold k. Any stricter settings are a cut of these."""

    learning: Learning
    data: Dataset
    nodes: Nodes
    loss: pruning.HeldOutLoss | None
    thinned: bool

    def cp_table(self, settings: Settings) -> tuple[list[CpRow], Array]:
        nodes = self.nodes
        complexity = pruning.complexities(
            nodes, (nodes.count >= settings.min_split) & (nodes.depth < settings.max_depth)
        )
        return pruning.cp_table(nodes, complexity, settings.cp or 0.0, self.loss), complexity

    def pruned(self, settings: Settings) -> FittedModel:
        table, complexity = self.cp_table(settings)
        chosen = pruning.choose_row(table, settings.prune)
        nodes = self.nodes.cut_back(pruning.survives(complexity, chosen.cp * self.nodes.risk[0])).trees(0, 1)
        coded = self.learning.table
        return FittedModel(
            "cart",
            self.learning.target,
            coded.features,
            self.data.schema,
            coded.binned.in_real_units(nodes),
            f"{plural(chosen.nsplit, 'split')}, pruned at cp {chosen.cp:.4g}",
            cptable=table,
            importance=importance_of(nodes, coded.features),
            notes=self.learning.notes(self.thinned),
        )


def fit_cart(workspace: Workspace, data: Dataset, settings: Settings, target: Feature) -> FittedModel:
    return grow_folds(*start(workspace, data, settings, target), settings).pruned(settings)


def start(workspace: Workspace, data: Dataset, settings: Settings, target: Feature) -> tuple[Learning, Dataset, int]:
    folds = 0
    if settings.folds and data.rows.count > 1:
        data, folds = with_folds(workspace, data, settings.folds, draws.seed_for(settings.seed, draws.Purpose.FOLDS))
    return prepare(workspace, data, settings, target, exact_when_small=True, folds=bool(folds)), data, folds


def grow_folds(learning: Learning, data: Dataset, folds: int, settings: Settings) -> GrownTrees:
    progress.report("Growing the tree and its folds" if folds else "Growing the tree")
    workspace = learning.workspace
    unit, tree = np.array([(f, t) for f in range(max(folds, 1)) for t in range(folds + 1) if t != f + 1]).T
    planting = Planting(
        [draws.key(settings.seed, draws.Purpose.PREDICTORS, number) for number in range(folds + 1)],
        workspace.upload("fold_copies", {"unit": unit, "tree": tree, "copies": np.ones_like(unit)}),
        "fold" if folds else "0",
    )
    grower = learning.grower(settings, _risk_floor(learning, settings.cp or 0.0, folds), SUBSET_LEVELS, COMPETITORS)
    thinning = learning.thinning(learning.stride(learning.table.count, SAMPLE_ROWS))
    with workspace.scope():
        every_row = RowsToScore(workspace, learning.table, 2 * (folds + 1) * bool(thinning))
        nodes = grow_trees(grower, planting, learning.criterion(with_risk=True), thinning, every_row)
        loss = _held_out_loss(learning, nodes, every_row.for_trees(nodes)) if folds else None
    return GrownTrees(learning, data, nodes, loss, bool(thinning))


def _risk_floor(learning: Learning, cp: float, folds: int) -> float:
    """Just under the least penalty that any of the trees will be pruned at."""
    table, scale, weight = learning.table, learning.scale, learning.weight
    if learning.classes:
        by_class = [row["w"] for row in learning.totals(table.rows, ["y"], w=weight)]
        risk = sum(by_class) - max(by_class)
    else:
        z = scale.scaled("y", learning.workspace.dialect)
        (sums,) = learning.totals(table.rows, [], w=weight, s=f"{weight} * {z}", q=f"{weight} * {z} * {z}")
        risk = max(0.0, sums["q"] - sums["s"] ** 2 / sums["w"]) * scale.span**2
    by_fold = [row["w"] for row in learning.totals(table.rows, ["fold"], w=weight)] if folds else [0.0, 0.0]
    least_share = 1 - max(by_fold) / (sum(by_fold) or 1)
    return 0.999 * cp * risk * least_share * (scale.weight_span or 1)


def _held_out_loss(learning: Learning, nodes: Nodes, unpacked: str) -> pruning.HeldOutLoss:
    """Each fold's rows go down their own tree once. Their loss at every node on the way follows from a few sums."""
    progress.report("Cross-validating")
    landed = _landed_sums(learning, nodes, unpacked)
    passing, staying = np.zeros((len(nodes), 2)), np.zeros((len(nodes), 2))
    start = at = np.flatnonzero(landed.any(axis=1))
    staying[start] = _loss(learning, nodes, landed[start], start, start)
    while len(at):
        np.add.at(passing, at, _loss(learning, nodes, landed[start], start, at))
        start, at = start[nodes.parent[at] != NONE], nodes.parent[at][nodes.parent[at] != NONE]
    below = np.column_stack([nodes.summed_children(column) for column in passing.T])
    return pruning.HeldOutLoss(passing[nodes.roots].sum(axis=0), below + staying - passing)


def _landed_sums(learning: Learning, nodes: Nodes, unpacked: str) -> Array:
    """For held-out rows, by the node where they rest: each class's weight, or the residual's powers 0 to 4."""
    workspace, table, scale = learning.workspace, learning.table, learning.scale
    landed = np.zeros((len(nodes), learning.classes or 5))
    fold_trees = nodes.trees(1, len(nodes.roots))
    for batch in batches(workspace, fold_trees, table.count):
        with workspace.scope():
            part, first = fold_trees.trees(batch.start, batch.stop), int(nodes.roots[batch.start + 1])
            numbers = np.arange(len(part)) + first
            carried = ["y", "weight"] if scale.weight_span else ["y"]
            own = [f"fold = {k}" for k in batch]
            scored = score_trees(workspace, part, numbers, unpacked, table.count, carried, own)
            node = f"COALESCE({', '.join(f't{k}' for k in range(len(batch)))}, -1)"
            values = workspace.upload("fold_nodes", {"node": numbers, "estimate": part.value[:, 0]})
            rested = workspace.subquery("prepare/select", rows=scored, computed={"t0": node, **{c: c for c in carried}})
            rows = workspace.subquery("score/with_nodes", rows=rested, nodes=values, carried=carried)
            if learning.classes:
                for row in learning.totals(rows, ["node", "y"], w=learning.weight):
                    landed[int(row["node"]), int(row["y"]) - 1] = row["w"]
            else:
                rows = extend(workspace, rows, gap=f"(y - estimate) / {workspace.dialect.quote_float(2 * scale.span)}")
                powers = {f"power{k}": learning.weight + " * gap" * k for k in range(5)}
                for row in learning.totals(rows, ["node"], **powers):
                    landed[int(row["node"])] = [row[f"power{k}"] * (2 * scale.span) ** k for k in range(5)]
    return landed * (scale.weight_span or 1)


def _loss(learning: Learning, nodes: Nodes, sums: Array, rested: Array, at: Array) -> Array:
    """The weighted loss, and its square, of rows that rest at some nodes if they took the estimates of others."""
    if learning.classes:
        wrong = sums.sum(axis=1) - sums[np.arange(len(at)), nodes.value[at].argmax(axis=1)]
        return np.column_stack([wrong, wrong])
    shift = nodes.value[rested, 0] - nodes.value[at, 0]
    return np.column_stack([sum(comb(p, k) * sums[:, k] * shift ** (p - k) for k in range(p + 1)) for p in (2, 4)])

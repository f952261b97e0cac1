"""Bagging and random forests: an unpruned tree for each bag, grown in batches that bound memory."""

import math
from dataclasses import replace

from sqlforest import limits, progress
from sqlforest.db.workspace import Workspace
from sqlforest.models.bags import ROW_SETS, TreeBags
from sqlforest.models.fitted import FittedModel, importance_of, plural
from sqlforest.models.learning import Learning, prepare
from sqlforest.models.out_of_bag import OutOfBag
from sqlforest.settings import Settings
from sqlforest.sources.dataset import Dataset
from sqlforest.sources.features import Feature
from sqlforest.tree import pruning
from sqlforest.tree.nodes import Nodes, concatenate
from sqlforest.tree.planting import LEAST_SAMPLE_ROWS_IN_NODE, grow_trees
from sqlforest.tree.sorting import RowsToScore

SAMPLE_ROWS = 100_000
DISTINCT_SHARE = 1 - 1 / math.e
"""Of a table's rows, in a bag of as many draws."""
MOST_TREES_A_BATCH = 128
MOST_CELLS_A_BATCH = 24_000_000
BYTES_A_CELL = 160


def with_defaults(settings: Settings, predictors: int, has_classes: bool) -> Settings:
    settings = settings.with_defaults(min_split=2 if has_classes else 5, min_leaf=1, max_depth=30, cp=0.0)
    if settings.model == "bagging":
        return settings.with_defaults(trees=25, mtry=predictors)
    return settings.with_defaults(trees=100, mtry=max(1, math.isqrt(predictors) if has_classes else predictors // 3))


def fit_forest(
    workspace: Workspace, data: Dataset, settings: Settings, target: Feature, out_of_bag: bool = True
) -> FittedModel:
    trees, count = settings.trees or 0, data.rows.count
    bags = TreeBags(workspace, count, settings)
    limits.refuse_above(limits.DRAWS, trees * (ROW_SETS if bags.draws_sets else count), "draws", "Use fewer --trees.")
    learning = prepare(workspace, data, settings, target, exact_when_small=False)
    grower, criterion = learning.grower(settings), learning.criterion(with_risk=bool(settings.cp))
    stride = learning.stride(count * DISTINCT_SHARE, SAMPLE_ROWS)
    size = _batch_size(learning, settings, stride)

    parts, every_row = [], RowsToScore(workspace, learning.table, trees * (out_of_bag + 2 * bool(stride)))
    for first in range(0, trees, size):
        progress.report("Growing trees", first, trees)
        planting = bags.planting(range(first, min(first + size, trees)))
        grown = grow_trees(grower, planting, criterion, learning.thinning(stride), every_row)
        workspace.drop(planting.copies)
        parts.append(_finished(grown, settings.cp or 0.0, bool(learning.classes)))
    nodes, features = concatenate(parts), learning.table.features

    drawn = f", {plural(settings.mtry or 0, 'predictor')} a node" if settings.mtry != len(features) else ""
    model = FittedModel(
        settings.model or "", target, features, data.schema, nodes, plural(trees, "tree") + drawn,
        importance=importance_of(nodes, features), notes=learning.notes(bool(stride)),
    )  # fmt: skip
    if bags.draws_sets:
        model.notes.append(f"Each bag drew its n rows as {ROW_SETS:,} interleaved sets. --exact draws them one by one.")
    if out_of_bag:
        OutOfBag(learning, bags, model).add_figures(every_row.for_trees(nodes), settings.importance == "permutation")
    return replace(model, nodes=learning.table.binned.in_real_units(nodes))


def _batch_size(learning: Learning, settings: Settings, stride: int | None) -> int:
    members, most = learning.table.count * DISTINCT_SHARE, MOST_TREES_A_BATCH
    if stride:
        # The trees that the sample grows must fit in one statement. Deeper ones go on with most of their rows.
        top_nodes, full_nodes = 4 * members / stride / LEAST_SAMPLE_ROWS_IN_NODE, 2 ** ((settings.max_depth or 0) + 1)
        most = int(learning.workspace.d.case_nodes // min(top_nodes, full_nodes))
        members /= stride if full_nodes <= top_nodes else 1
    cells = min(MOST_CELLS_A_BATCH, settings.memory_bytes / BYTES_A_CELL)
    return max(1, min(most, int(cells / members / max(settings.mtry or 0, 4))))


def _finished(nodes: Nodes, cp: float, votes: bool) -> Nodes:
    if cp:
        nodes = nodes.cut_back(pruning.survives(pruning.complexities(nodes), cp * nodes.risk[nodes.roots][nodes.tree]))
    return as_votes(nodes) if votes else nodes


def as_votes(nodes: Nodes) -> Nodes:
    return replace(nodes, value=nodes.value.argmax(axis=1)[:, None] + 1.0)

"""A model's estimates for rows in the workspace."""

from collections.abc import Callable, Sequence

import numpy as np

from sqlforest import progress
from sqlforest.db.workspace import Workspace
from sqlforest.models import combining
from sqlforest.models.fitted import FittedModel
from sqlforest.sources.rows import NumberedRows, extend, select
from sqlforest.sources.staging import stage
from sqlforest.tree.coding import Word
from sqlforest.tree.nodes import Array
from sqlforest.tree.scoring import batches, score_trees
from sqlforest.tree.sorting import gains_by_sorting, sort_rows

# Scoring in several batches reads the rows once for each, so up to this many cells are staged once and stored.
MOST_STORED_CELLS = 250_000_000


def estimate(workspace: Workspace, model: FittedModel, rows: NumberedRows, **node_columns: Sequence[object]) -> str:
    """A relation of row_id_pt, `estimate` (for classes, the class from 1), and p1, p2 and so on.

    A single tree adds `node`, and any further columns of its nodes that are given.
    """
    staged = stage(workspace, rows, model.features_used)
    if model.combines_by == "single":
        return _from_nodes(workspace, model, staged, rows.count, node_columns)
    runs = list(batches(workspace, model.nodes, rows.count))
    if gains_by_sorting(workspace, model.nodes, rows.count, model.trees):
        staged = sort_rows(workspace, model.nodes, staged, model.trees)
    elif len(runs) > 1 and rows.count * len(model.features_used) <= MOST_STORED_CELLS:
        staged = workspace.create("staged", "prepare/copy", rows=staged)
    payload = combining.payload(model)

    def scored(trees: range) -> str:
        progress.report("Scoring", trees.start, model.trees)
        return score_batch(workspace, model, trees, payload, staged, rows.count, ["row_id_pt"])

    summed = sum_batches(workspace, runs, scored, lambda trees: _terms(workspace, model, trees), ["row_id_pt"])
    workspace.drop(staged)
    stages, best, probabilities = combining.finish(model, workspace.dialect)
    for columns in stages:
        summed = extend(workspace, summed, **columns)
    shares = {f"p{k + 1}": probability for k, probability in enumerate(probabilities)}
    return select(workspace, summed, row_id_pt="row_id_pt", estimate=best, **shares)


def score_batch(
    workspace: Workspace,
    model: FittedModel,
    trees: range,
    payload: Array,
    rows: str,
    count: int,
    carried: Sequence[str],
    only: Sequence[str] = (),
    words: Sequence[Word] = (),
) -> str:
    part, first = model.nodes.trees(trees.start, trees.stop), model.nodes.roots[trees.start]
    return score_trees(workspace, part, payload[first : first + len(part)], rows, count, carried, only, words)


def sum_batches(
    workspace: Workspace,
    runs: Sequence[range],
    scored: Callable[[range], str],
    terms: Callable[[range], dict[str, list[str]]],
    carried: Sequence[str],
    watch: Callable[[range, str], None] | None = None,
) -> str:
    """Add up the trees' terms a batch at a time, strictly in order, so that the batches don't change the sums.

    `watch` sees each batch's outputs beside the earlier sums, which are named with the suffix _before.
    """
    earlier = ""
    for trees in runs:
        with workspace.scope():
            added = terms(trees)
            context = {"scored": scored(trees), "earlier": earlier, "sums": list(added)}
            if watch:
                beside = workspace.create("outputs", "score/accumulate", **context)
                watch(trees, beside)
            else:
                beside = workspace.subquery("score/accumulate", **context)
            sums = {name: " + ".join([f"{name}_before", *more]) for name, more in added.items()}
            summed = workspace.create("sums", "prepare/select", rows=beside, computed={c: c for c in carried} | sums)
            workspace.drop(earlier)
            earlier = workspace.outlast_scope(summed)
    return earlier


def _terms(workspace: Workspace, model: FittedModel, trees: range) -> dict[str, list[str]]:
    return combining.terms(model, workspace.dialect, trees, [f"t{k}" for k in range(len(trees))])


def _from_nodes(
    workspace: Workspace, model: FittedModel, staged: str, count: int, more: dict[str, Sequence[object]]
) -> str:
    nodes, numbers = model.nodes, np.arange(len(model.nodes))
    columns = {"node": numbers, "estimate": nodes.value.argmax(axis=1) + 1 if model.classes else nodes.value[:, 0]}
    columns |= {f"p{k + 1}": nodes.value[:, k] for k in range(len(model.classes))}
    scored = score_trees(workspace, nodes, numbers, staged, count, ["row_id_pt"])
    table = workspace.upload("model_nodes", {**columns, **more})
    return workspace.subquery("score/with_nodes", rows=scored, nodes=table, carried=["row_id_pt"])

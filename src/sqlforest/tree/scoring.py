"""Sends rows down trees: by CASE for small trees and many rows, and by a join a level for large trees."""

from collections.abc import Iterator, Sequence

import numpy as np

from sqlforest.db.workspace import Workspace
from sqlforest.tree.coding import Word, slots
from sqlforest.tree.nodes import NONE, Array, Nodes
from sqlforest.tree.routing import CodeTests, case_expression

# What one statement may hold.
MOST_TREES = 32
MOST_POSITIONS = 8_000_000

# Rough costs in microseconds, which only choose between two forms that give the same answer.
CASE_PLAN, CASE_ROW = 40, 0.0003
JOIN_PLAN, JOIN_ROW = 5_000, 0.06


def fits_case(workspace: Workspace, nodes: Nodes) -> bool:
    """The join knows nothing of surrogates, so a tree that has them is a CASE at any size."""
    return bool(nodes.surrogates) or np.bincount(nodes.tree).max() <= workspace.d.case_nodes


def prefers_case(workspace: Workspace, nodes: Nodes, rows: int) -> bool:
    if nodes.surrogates:
        return True
    if not fits_case(workspace, nodes):
        return False
    trees, depth = len(nodes.roots), len(nodes.levels)
    by_case = len(nodes) * (CASE_PLAN + CASE_ROW * rows)
    return by_case <= depth * (JOIN_PLAN * -(-trees // MOST_TREES) + JOIN_ROW * rows * trees)


def batches(workspace: Workspace, nodes: Nodes, rows: int) -> Iterator[range]:
    """Runs of trees that are few enough to score at once."""
    trees = len(nodes.roots)
    if prefers_case(workspace, nodes, rows):
        size = workspace.d.case_nodes * trees // len(nodes)
    else:
        size = MOST_POSITIONS // max(rows, 1)
    size = max(1, min(size, MOST_TREES))
    return (range(first, min(first + size, trees)) for first in range(0, trees, size))


def score_trees(
    workspace: Workspace,
    nodes: Nodes,
    payload: Array,
    rows: str,
    count: int,
    carried: Sequence[str],
    only: Sequence[str] = (),
    words: Sequence[Word] = (),
) -> str:
    """A relation of the carried columns and t0, t1 and so on: the payload of each row's node in each tree.

    The rows have row_id_pt and the predictors' plain names. Where a tree's condition in `only` fails, it gives NULL.
    If the rows also have their codes in `words`, the join reads those, which is twice as fast.
    """
    if not prefers_case(workspace, nodes, count):
        return _by_join(workspace, nodes, payload, rows, carried, only, words)
    literal = workspace.dialect.quote_float if payload.dtype.kind == "f" else str
    values, tests = payload.tolist(), CodeTests(workspace.dialect)
    cases = [case_expression(nodes, root, tests, lambda node: literal(values[node])) for root in nodes.roots.tolist()]
    if only:
        cases = [f"CASE WHEN {condition} THEN {case} END" for condition, case in zip(only, cases, strict=True)]
    return workspace.subquery("score/by_case", rows=rows, cases=cases, carried=carried)


def _by_join(
    workspace: Workspace,
    nodes: Nodes,
    payload: Array,
    rows: str,
    carried: Sequence[str],
    only: Sequence[str],
    words: Sequence[Word],
) -> str:
    table = workspace.upload("model_nodes", _node_columns(nodes, words) | {"payload": payload})
    node, code, branch = nodes.routes[np.isnan(nodes.threshold[nodes.routes[:, 0]])].T
    columns = {"node": node, "depth": nodes.depth[node], "code": code * 1.0, "child": nodes.first_child[node] + branch}
    routes = workspace.upload("model_routes", columns) if len(node) else ""
    stored = workspace.create("scored_rows", "prepare/copy", rows=rows)

    levels = [workspace.subquery("score/start", rows=stored, roots=nodes.roots.tolist(), conditions=only)]
    for depth, level in enumerate(nodes.levels):
        context = {"nodes": table, "routes": routes, "rows": stored, "depth": depth, "positions": levels[-1]}
        predictors = [] if words else np.setdiff1d(nodes.predictor[level], [NONE]).tolist()
        levels.append(workspace.create("positions", "score/descend", words=words, predictors=predictors, **context))
    context = {"nodes": table, "rows": stored, "levels": levels[1:], "trees": len(nodes.roots), "carried": carried}
    scored = workspace.create("scored", "score/by_join", **context)
    workspace.drop(table, routes, stored, *levels)
    return scored


def _node_columns(nodes: Nodes, words: Sequence[Word]) -> dict[str, Array]:
    number = np.arange(len(nodes))
    columns = {
        "node": number,
        "tree": nodes.tree,
        "depth": nodes.depth,
        # 0 by levels or a leaf, 1 by a threshold, 2 by whether there is a value at all.
        "is_ordered": np.where(np.isnan(nodes.threshold), 0, np.where(np.isfinite(nodes.threshold), 1, 2)),
        "threshold": np.nan_to_num(nodes.threshold, neginf=0.0),
        "first_child": nodes.first_child,
        "otherwise": np.where(nodes.otherwise == NONE, -1 - number, nodes.first_child + nodes.otherwise),
    }
    if not words:
        return columns | {"predictor": nodes.predictor}
    # A leaf reads the last predictor, and makes no use of it.
    _, word, shift, mask = np.array(sorted(slots(words))).T
    return columns | {"word": word[nodes.predictor], "shift": shift[nodes.predictor], "mask": mask[nodes.predictor]}

"""AdaBoost by SAMME: each small tree learns from weights that favour the rows that earlier ones got wrong."""

import math
from dataclasses import replace

from sqlforest import progress
from sqlforest.db.workspace import Workspace
from sqlforest.errors import InputError
from sqlforest.models.fitted import FittedModel, importance_of, plural
from sqlforest.models.forest import as_votes
from sqlforest.models.learning import prepare
from sqlforest.settings import Settings
from sqlforest.sources.dataset import Dataset
from sqlforest.sources.features import Feature
from sqlforest.sources.staging import Scale
from sqlforest.tree import criteria, draws
from sqlforest.tree.nodes import Nodes, concatenate
from sqlforest.tree.planting import Planting, grow_trees
from sqlforest.tree.scoring import score_trees

# Votes are whole multiples of this, so they add up exactly, and tie or not in the same way everywhere.
VOTE_STEP = 2**-30


def with_defaults(settings: Settings) -> Settings:
    return settings.with_defaults(trees=50, max_depth=1, min_split=2, min_leaf=1, learning_rate=1.0)


def fit_adaboost(workspace: Workspace, data: Dataset, settings: Settings, target: Feature) -> FittedModel:
    learning = prepare(workspace, data, settings, target, exact_when_small=False)
    table, classes, number = learning.table, learning.classes, workspace.dialect.quote_float
    if classes < 2:
        raise InputError(f"adaboost needs at least two classes, but '{target.name}' has one.")
    # The weights always sum to 1, so they can be scaled as finely as a single row's.
    criterion = criteria.gini(workspace.dialect, Scale(weight_span=1.0), 1, classes)
    kept = {name: name for name in table.columns if name != "weight"}
    total = learning.totals(table.rows, [], w=learning.weight)[0]["w"]
    state = workspace.create(
        "weights", "prepare/select", rows=table.rows, computed=kept | {"weight": f"{learning.weight} / {number(total)}"}
    )
    grower, copies = learning.grower(settings), workspace.values({"unit": [0], "tree": [0], "copies": [1]})

    trees: list[Nodes] = []
    votes: list[float] = []
    errors: list[float] = []
    for round_number in range(settings.trees or 0):
        progress.report("Boosting", round_number, settings.trees)
        planting = Planting([draws.key(settings.seed, draws.Purpose.PREDICTORS, round_number)], copies, "0")
        nodes = as_votes(grow_trees(replace(grower, table=replace(table, rows=state)), planting, criterion))
        error = float(nodes.risk[~nodes.is_split].sum() / nodes.weight[0])
        is_chance = error >= 1 - 1 / classes - 1e-9
        if is_chance and trees:
            break
        # A tree that makes no mistake outvotes all those before it.
        is_last = is_chance or error <= 0
        vote = (
            1 + sum(votes) if is_last else (settings.learning_rate or 1) * math.log((1 - error) / error * (classes - 1))
        )
        trees.append(replace(nodes, gain=nodes.gain * table.count))
        votes.append(math.ceil(vote / VOTE_STEP) * VOTE_STEP)
        errors.append(error)
        if is_last:
            break
        rows = table.unpacked(workspace, state, nodes.predictors_used())
        scored = score_trees(workspace, nodes, nodes.value[:, 0].astype(int), rows, table.count, [*kept, "weight"])
        total = float(nodes.weight[0]) * (1 - error + error * math.exp(vote))
        weight = f"weight * CASE WHEN t0 = y THEN {number(1 / total)} ELSE {number(math.exp(vote) / total)} END"
        weight = workspace.d.clamp(weight, number(1e-100), 1)
        earlier, state = (
            state,
            workspace.create("weights", "prepare/select", rows=scored, computed=kept | {"weight": weight}),
        )
        workspace.drop(earlier, scored)

    nodes = concatenate(trees)
    return FittedModel(
        "adaboost",
        target,
        table.features,
        data.schema,
        table.binned.in_real_units(nodes),
        f"{plural(len(trees), 'tree')} of depth {settings.max_depth}",
        tree_weights=votes,
        importance=importance_of(nodes, table.features),
        curve=list(errors),
        curve_name="Weighted error of each tree",
        notes=learning.notes(thinned=False),
    )

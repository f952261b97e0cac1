"""Gradient boosting: each round grows a tree for each score by a Newton step on a sample of the rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sqlforest import progress
from sqlforest.db.workspace import Workspace
from sqlforest.errors import InputError
from sqlforest.models import combining
from sqlforest.models.accuracy import WIDEST_MISS
from sqlforest.models.fitted import FittedModel, importance_of, plural
from sqlforest.models.folds import with_folds
from sqlforest.models.learning import Learning, exact_totals, prepare
from sqlforest.settings import Settings
from sqlforest.sources.dataset import Dataset
from sqlforest.sources.features import Feature
from sqlforest.sources.rows import extend
from sqlforest.tree import criteria, draws
from sqlforest.tree.nodes import Nodes, concatenate
from sqlforest.tree.planting import Planting, Thinning, grow_trees
from sqlforest.tree.scoring import score_trees

SAMPLE_ROWS = 100_000
# A table of this many rows can spare a tenth to stop by. A smaller one learns from all its rows, and stops by
# monitors: models that are boosted beside it, each without a fifth, until they hold out VALIDATION_ROWS between them.
ROWS_TO_SPARE = 20_000
VALIDATION_ROWS = 800
FEWEST_ROWS_TO_STOP = 20
ROWS_FOR_DEEPER_TREES = 3_000
LEAST_IMPROVEMENT = 1e-3
"""Of the validation loss, for a round to renew the patience."""
LARGEST_LOG_LOSS = 32


def with_defaults(settings: Settings, predictors: int, rows: int) -> Settings:
    is_large = rows >= ROWS_TO_SPARE
    return settings.with_defaults(
        # A number of rounds that the user gave is what they get, unless they also ask for early stopping.
        patience=0 if settings.trees else 20,
        trees=500 if rows >= FEWEST_ROWS_TO_STOP else 100,
        learning_rate=0.1,
        max_depth=6 if rows >= ROWS_FOR_DEEPER_TREES else 4,
        min_split=2,
        min_leaf=20 if is_large else max(1, min(10, rows // 30)),
        subsample=0.8 if rows >= FEWEST_ROWS_TO_STOP else 1.0,
        mtry=predictors
        if is_large
        else math.ceil(predictors / 3)
        if predictors > 12
        else math.ceil(predictors * 2 / 3),
        l2=1.0,
    )


@dataclass(frozen=True)
class _Loss:
    """SQL over a row's scores f1, f2 and so on, and for classes its probabilities. Tree k works on score k modulo K."""

    scores: list[str]
    gradient: str
    hessian: str | None
    largest_gradient: float
    loss: str
    """At most 1."""
    surprise: str


def _loss_for(learning: Learning) -> _Loss:
    dialect, d, classes = learning.workspace.dialect, learning.workspace.d, learning.classes
    if not classes:
        miss = d.clamp(f"{learning.scale.scaled('y', dialect)} - f1", -WIDEST_MISS, WIDEST_MISS)
        return _Loss(
            ["f1"], miss, None, WIDEST_MISS, f"{miss} * {miss} / {WIDEST_MISS**2}", f"ABS({miss}) / {WIDEST_MISS}"
        )

    def probability(of: str) -> str:
        return f"CASE {of} {' '.join(f'WHEN {k} THEN p{k}' for k in range(1, classes + 1))} END"

    own = "2" if classes == 2 else f"tree % {classes} + 1"
    p = "p2" if classes == 2 else probability(own)
    least = dialect.quote_float(math.exp(-LARGEST_LOG_LOSS))
    return _Loss(
        [f"f{k + 1}" for k in range(1 if classes == 2 else classes)],
        f"CASE WHEN y = {own} THEN 1 ELSE 0 END - {p}",
        f"({p} * (1 - {p}) + 1e-12)",
        1.0,
        f"-{d.ln(d.clamp(probability('y'), least, 1))} / {LARGEST_LOG_LOSS}",
        f"(1 - {probability('y')})",
    )


def fit_boost(workspace: Workspace, data: Dataset, settings: Settings, target: Feature) -> FittedModel:
    if len(target.levels or "ok") < 2:
        raise InputError(f"Boosting needs at least two classes, but '{target.name}' has one.")
    data, held_folds = _validation(workspace, data, settings)
    stops_early = held_folds != [-1]
    learning = prepare(workspace, data, settings, target, exact_when_small=False, folds=stops_early)
    booster = _Booster(learning, held_folds)

    rounds: list[Nodes] = []
    losses: list[float] = []
    renewed = 0
    while len(rounds) < (settings.trees or 0) and not (
        stops_early and len(rounds) - renewed > (settings.patience or 0)
    ):
        progress.report("Boosting", len(rounds), None if stops_early else settings.trees)
        rounds.append(booster.boost(len(rounds)))
        losses.append(booster.mean_loss())
        if losses[-1] < losses[renewed] * (1 - LEAST_IMPROVEMENT):
            renewed = len(rounds) - 1
    kept = int(np.argmin(losses)) + 1 if stops_early else len(rounds)

    nodes, scale = concatenate(rounds[:kept]), learning.scale
    nodes = replace(nodes, value=nodes.value * scale.span, gain=nodes.gain * scale.span**2)
    description = f"{plural(kept, 'round')} of depth {settings.max_depth}, learning rate {settings.learning_rate:g}"
    measure = "log loss" if learning.classes else "RMSE"
    return FittedModel(
        "boost",
        target,
        learning.table.features,
        data.schema,
        learning.table.binned.in_real_units(nodes),
        description + ", stopped early" * (stops_early and len(rounds) < (settings.trees or 0)),
        base=[scale.centre + scale.span * score for score in booster.base[0]],
        importance=importance_of(nodes, learning.table.features),
        curve=[x * LARGEST_LOG_LOSS if learning.classes else math.sqrt(x) * WIDEST_MISS * scale.span for x in losses],
        curve_name=f"{'Validation' if stops_early else 'Learning'} {measure}",
        notes=learning.notes(bool(booster.stride)),
    )


def _validation(workspace: Workspace, data: Dataset, settings: Settings) -> tuple[Dataset, list[int]]:
    """The rows with their folds, and the fold that each model holds out (-1 for none). The first model is kept."""
    count = data.rows.count
    if not settings.patience or count < FEWEST_ROWS_TO_STOP:
        return data, [-1]
    seed = draws.seed_for(settings.seed, draws.Purpose.VALIDATION)
    data, folds = with_folds(workspace, data.without_fold_column(), 10 if count >= ROWS_TO_SPARE else 5, seed)
    if count >= ROWS_TO_SPARE and folds == 10:
        return data, [0]
    return data, [-1, *range(min(folds, math.ceil(VALIDATION_ROWS * folds / count)))]


class _Booster:
    """Each row's scores in each model, which every round rewrites."""

    def __init__(self, learning: Learning, held_folds: list[int]) -> None:
        self.learning, self.loss, self.validates = learning, _loss_for(learning), held_folds != [-1]
        workspace, settings, table, scores = learning.workspace, learning.settings, learning.table, self.loss.scores
        self.replicas, self.count = len(held_folds), table.count * len(held_folds)
        self.base = [self._starting_scores(fold) for fold in held_folds]
        starts = dict(zip(scores, np.array(self.base).T, strict=True))
        replicas = workspace.values({"replica": range(self.replicas), "held_fold": held_folds, **starts})
        context = {"rows": table.rows, "columns": table.columns, "row_count": table.count, "scores": scores}
        self.kept = [*table.columns, "replica", "is_held"]
        self.state = self._store(
            workspace.subquery("sample/replicas", replicas=replicas, **context), {f: f for f in scores}
        )

        self.grower = learning.grower(settings)
        self.stride = learning.stride(table.count * (settings.subsample or 1), SAMPLE_ROWS)
        gradient = (self.loss.gradient, self.loss.hessian, self.loss.largest_gradient)
        self.criterion = criteria.newton(
            workspace.dialect, table.count, *gradient, learning.scale.weight_span, settings.l2 or 0
        )
        trees = np.arange(self.replicas * len(scores))
        self.copies = workspace.upload("copies", {"unit": trees // len(scores), "tree": trees, "copies": trees * 0 + 1})

    def _starting_scores(self, held_fold: int) -> list[float]:
        learning, workspace = self.learning, self.learning.workspace
        rows = extend(workspace, learning.table.rows, f"fold <> {held_fold}" if held_fold >= 0 else "")
        if not learning.classes:
            z = learning.scale.scaled("y", workspace.dialect)
            (sums,) = learning.totals(rows, [], w=learning.weight, s=f"{learning.weight} * {z}")
            return [sums["s"] / sums["w"]]
        weights = {int(row["y"]): row["w"] for row in learning.totals(rows, ["y"], w=learning.weight)}
        # A class that these rows lack starts as half a row.
        rare = sum(weights.values()) / learning.table.count / 2
        scores = [math.log(weights.get(k + 1) or rare) for k in range(learning.classes)]
        return [scores[1] - scores[0]] if learning.classes == 2 else [score - max(scores) for score in scores]

    def _store(self, rows: str, scores: dict[str, str]) -> str:
        workspace, columns = self.learning.workspace, {name: name for name in self.kept}
        if self.learning.classes:
            stages, probabilities = combining.softmax(workspace.dialect, list(scores.values()))
            for stage in stages:
                rows = extend(workspace, rows, **stage)
            scores = dict(zip(scores, list(stages[0])[-len(scores) :], strict=True))
            scores |= {f"p{k + 1}": probability for k, probability in enumerate(probabilities)}
        return workspace.create("scores", "prepare/select", rows=rows, computed=columns | scores)

    def boost(self, number: int) -> Nodes:
        """Grow a round in every model, and return the first model's trees."""
        workspace, settings, table, scores = (
            self.learning.workspace,
            self.learning.settings,
            self.learning.table,
            self.loss.scores,
        )
        key = draws.key(settings.seed, draws.Purpose.ROUNDS, number)
        drawn = (
            f"is_held = 0 AND lot * {workspace.d.bigint(key)} % {draws.P} < {int((settings.subsample or 1) * draws.P)}"
        )
        keys = [
            draws.key(settings.seed, draws.Purpose.PREDICTORS, number * len(scores) + k) for k in range(len(scores))
        ]
        probabilities = [f"p{k + 1}" for k in range(self.learning.classes)]
        rows = replace(
            table,
            rows=extend(workspace, self.state, drawn),
            carried=[*table.carried, "replica", *scores, *probabilities],
        )
        with workspace.scope():
            planting = Planting(keys * self.replicas, self.copies, "replica")
            nodes = grow_trees(replace(self.grower, table=rows), planting, self.criterion, self._thinning())
            nodes = replace(nodes, value=nodes.value * settings.learning_rate)

            trees = range(len(nodes.roots))
            own = [f"replica = {tree // len(scores)}" for tree in trees] if self.replicas > 1 else []
            unpacked = table.unpacked(workspace, self.state, nodes.predictors_used())
            scored = score_trees(workspace, nodes, nodes.value[:, 0], unpacked, self.count, [*self.kept, *scores], own)
            steps = {f: ", ".join(f"t{tree}" for tree in trees[k :: len(scores)]) for k, f in enumerate(scores)}
            state = self._store(scored, {f: f"{f} + COALESCE({step}, 0)" for f, step in steps.items()})
            workspace.drop(self.state)
            self.state = workspace.outlast_scope(state)
        return nodes.trees(0, len(scores))

    def _thinning(self) -> Thinning | None:
        if not self.stride:
            return None
        surprise = f"{self.loss.surprise} * {self.learning.weight}"
        (sums,) = exact_totals(self.learning.workspace, self.state, self.count, [], surprise=surprise)
        return Thinning(self.stride, surprise, sums["surprise"] / sums["n"])

    def mean_loss(self) -> float:
        workspace, weight = self.learning.workspace, self.learning.weight
        rows = extend(workspace, self.state, f"is_held = {int(self.validates)}")
        (sums,) = exact_totals(workspace, rows, self.count, [], w=weight, loss=f"{self.loss.loss} * {weight}")
        return sums["loss"] / sums["w"]

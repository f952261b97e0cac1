"""Out-of-bag figures: each row is estimated only by the trees whose bags lack it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlforest import progress
from sqlforest.models import combining
from sqlforest.models.accuracy import accuracy
from sqlforest.models.bags import TreeBags
from sqlforest.models.estimating import score_batch, sum_batches
from sqlforest.models.fitted import FittedModel
from sqlforest.models.learning import Learning, exact_totals
from sqlforest.sources.rows import count_rows, extend, select
from sqlforest.sources.staging import exact_unit
from sqlforest.tree.coding import Word
from sqlforest.tree.draws import P, Purpose, seed_for
from sqlforest.tree.scoring import batches

# More than twice this many rows would change the figures by about a thousandth, and cost as much as the fit.
SAMPLE_ROWS = 1_000_000
# Permutation importance shuffles a short table several times, and only a seeded sample of a long one.
FEWEST_SHUFFLED_ROWS = 1_000
MOST_SHUFFLES = 20
MOST_SHUFFLED_ROWS = 400_000
"""Over all predictors."""


@dataclass(frozen=True)
class OutOfBag:
    learning: Learning
    bags: TreeBags
    model: FittedModel
    """With its thresholds still in the packed table's units."""

    def add_figures(self, rows: str, with_permutation: bool) -> None:
        """`rows` are the packed table's, unpacked."""
        model, workspace, count = self.model, self.learning.workspace, self.learning.table.count
        if count > 2 * SAMPLE_ROWS and not self.learning.settings.exact:
            sample = extend(workspace, rows, f"lot < {P * SAMPLE_ROWS // count}")
            rows = workspace.create("sample", "prepare/copy", rows=sample)
            count = count_rows(workspace, rows)
            model.notes.append(f"Out-of-bag figures come from a seeded sample of {count:,} rows. --exact uses all.")
        with workspace.scope():
            words = self.learning.table.scored_words
            estimates = self._estimates(rows, count, self.bags.unit, ["row_id_pt", "y"], words, self._extend_curve)
            figures = accuracy(workspace, estimates, count, model.classes, self.learning.scale)
        errors = {"error_rate": figures.error_rate} if model.classes else {"rmse": figures.rmse, "r2": figures.r2}
        model.oob = {"n": figures.n, "left_out": count - figures.n, **errors}
        model.figures, model.figures_name = figures, "Out of bag"
        model.curve_name = "Out-of-bag error rate" if model.classes else "Out-of-bag RMSE"
        if with_permutation and figures.n and model.nodes.predictors_used():
            with workspace.scope():
                self._add_permutation(rows, count)

    def _estimates(
        self,
        rows: str,
        count: int,
        unit: str,
        carried: list[str],
        words: Sequence[Word] = (),
        watch: Callable[[range, str], None] | None = None,
    ) -> str:
        """The rows that some bag lacks, with `estimate`."""
        workspace, payload = self.learning.workspace, combining.payload(self.model)

        def scored(trees: range) -> str:
            progress.report("Scoring out of bag", trees.start, self.model.trees)
            lacking = [f"copies{k} IS NULL" for k in range(len(trees))]
            with_copies = self.bags.with_copies(rows, trees, unit)
            return score_batch(workspace, self.model, trees, payload, with_copies, count, carried, lacking, words)

        runs = list(batches(workspace, self.model.nodes, count))
        summed = sum_batches(workspace, runs, scored, self._terms, carried, watch)
        return extend(workspace, summed, "voters > 0", estimate=self._estimate(""))

    def _terms(self, trees: range) -> dict[str, list[str]]:
        outputs = [f"COALESCE(t{k}, 0)" for k in range(len(trees))]
        voters = [f"CASE WHEN t{k} IS NULL THEN 0 ELSE 1 END" for k in range(len(trees))]
        return {**combining.terms(self.model, self.learning.workspace.dialect, trees, outputs), "voters": voters}

    def _estimate(self, suffix: str) -> str:
        sums = [name + suffix for name in combining.sum_names(self.model)]
        if self.model.classes:
            return combining.first_largest(self.learning.workspace.dialect, sums)
        return f"{sums[0]} / voters{suffix}"

    def _loss(self, estimate: str) -> str:
        if self.model.classes:
            return f"CASE WHEN y = {estimate} THEN 0 ELSE 1 END"
        miss = f"((y - {estimate}) / {self.learning.workspace.dialect.quote_float(2 * self.learning.scale.span)})"
        return f"{miss} * {miss}"

    def _extend_curve(self, trees: range, outputs: str) -> None:
        terms, suffixes = self._terms(trees), ["_before", *(f"_after{k}" for k in range(len(trees)))]
        steps = [
            {name + suffixes[k + 1]: f"{name}{suffixes[k]} + {added[k]}" for name, added in terms.items()}
            for k in range(len(trees))
        ]
        losses = [f"CASE WHEN voters{end} > 0 THEN {self._loss(self._estimate(end))} END" for end in suffixes[1:]]
        unit = exact_unit(self.learning.table.count)
        found = self.learning.workspace.fetch_one(
            "evaluate/out_of_bag_curve", rows=outputs, steps=steps, losses=losses, unit=unit
        )
        for k in range(len(trees)):
            loss = found[f"loss{k}"] / found[f"n{k}"] if found[f"n{k}"] else None
            is_final = loss is None or self.model.classes
            self.model.curve.append(loss if is_final else math.sqrt(loss or 0) * 2 * self.learning.scale.span)

    def _add_permutation(self, rows: str, count: int) -> None:
        workspace, predictors = self.learning.workspace, self.model.nodes.predictors_used()
        seed = seed_for(self.learning.settings.seed, Purpose.SHUFFLE)
        columns = {name: name for name in ("row_id_pt", "y", *(f"x{number}" for number in predictors))}
        most = max(FEWEST_SHUFFLED_ROWS, MOST_SHUFFLED_ROWS // len(predictors))
        if count > most:
            rows = workspace.subquery("sample/thin", rows=rows, seed=seed, share=most / count)
            self.model.notes.append(f"Permutation importance comes from a seeded sample of about {most:,} rows.")
        shuffled = workspace.create(
            "shuffled",
            "sample/shuffled",
            rows=select(workspace, rows, **columns, bag_unit=self.bags.unit),
            predictors=predictors,
            repeats=max(1, min(MOST_SHUFFLES, FEWEST_SHUFFLED_ROWS // count)),
            seed=seed,
        )
        size = count_rows(workspace, shuffled)
        estimates = self._estimates(shuffled, size, "bag_unit", ["row_id_pt", "y", "variant"])
        totals = exact_totals(workspace, estimates, size, ["variant"], loss=self._loss("estimate"))
        loss = {int(row["variant"]): row["loss"] for row in totals}
        if not loss.get(-1):
            self.model.notes.append("The out-of-bag error is zero, so no rise in it can be given as a percent.")
            return
        number_of = {feature.name: number for number, feature in enumerate(self.model.features)}
        for entry in self.model.importance:
            entry.permutation = 100 * (loss.get(number_of[entry.predictor], loss[-1]) / loss[-1] - 1)

"""What every model of binary trees starts from: packed rows, a criterion and a grower."""

from dataclasses import dataclass
from functools import cached_property

from sqlforest.db.workspace import Workspace
from sqlforest.errors import InputError
from sqlforest.settings import Settings
from sqlforest.sources.dataset import Dataset
from sqlforest.sources.features import Feature
from sqlforest.sources.staging import Scale, exact_unit, learn_predictors, learn_scale, plain_names, stage
from sqlforest.tree import criteria
from sqlforest.tree.binary import BinarySearch
from sqlforest.tree.binning import is_small
from sqlforest.tree.coding import CodedTable, code_rows
from sqlforest.tree.draws import Purpose, seed_for
from sqlforest.tree.grower import Grower, Stops
from sqlforest.tree.planting import LEAST_SAMPLE_ROWS_IN_NODE, LEAST_STRIDE, Thinning

# A sample never holds less than this share of a table, so that few nodes are too small in it to choose a split.
LONGEST_STRIDE = 64
MOST_ROWS_WITHOUT_NARROWING = 5_000


@dataclass(frozen=True)
class Learning:
    workspace: Workspace
    settings: Settings
    table: CodedTable
    target: Feature
    scale: Scale

    @property
    def classes(self) -> int:
        return len(self.target.levels or ())

    @property
    def narrows(self) -> bool:
        """Whether an exact search first rules most cuts out."""
        return bool(self.table.bins) and not self.settings.exact and self.table.count > MOST_ROWS_WITHOUT_NARROWING

    def criterion(self, with_risk: bool) -> criteria.Criterion:
        if self.classes:
            return criteria.gini(self.workspace.dialect, self.scale, self.table.count, self.classes)
        return criteria.squares(self.workspace.dialect, self.scale, self.table.count, with_risk)

    def grower(
        self, settings: Settings, risk_floor: float = 0.0, subset_levels: int = 4, competitors: int = 0
    ) -> Grower:
        predictors = len(self.table.features)
        if (settings.mtry or 0) > predictors:
            raise InputError(f"--mtry is {settings.mtry}, but there are only {predictors} predictors.")
        min_leaf = settings.min_leaf or 1
        search = BinarySearch(
            self.workspace,
            self.table,
            min_leaf,
            0 if settings.model == "boost" else self.classes,
            mtry=settings.mtry if settings.mtry != predictors else None,
            mtry_seed=seed_for(settings.seed, Purpose.PREDICTORS),
            surrogates=settings.surrogates,
            competitors=competitors,
            subset_levels=subset_levels,
            narrows=self.narrows,
        )
        stops = Stops(max(settings.min_split or 2, 2 * min_leaf), settings.max_depth or 0, risk_floor)
        return Grower(self.workspace, self.table, search, stops)

    def stride(self, rows: float, sample_rows: int) -> int | None:
        """Keep one in how many of a tree's rows for its sample, if it is worth taking one."""
        stride = int(min(rows / sample_rows, LONGEST_STRIDE))
        return None if self.settings.exact or stride < LEAST_STRIDE else stride

    def thinning(self, stride: int | None) -> Thinning | None:
        return Thinning(stride, *self._surprise) if stride else None

    def totals(self, rows: str, by: list[str], **terms: str) -> list[dict[str, float]]:
        return exact_totals(self.workspace, rows, self.table.count, by, **terms)

    @property
    def weight(self) -> str:
        """SQL for a row's weight, at most 1."""
        dialect = self.workspace.dialect
        return self.scale.scaled_weight("weight", dialect) if self.scale.weight_span else dialect.quote_float(1)

    @cached_property
    def _surprise(self) -> tuple[str, float]:
        number, rows = self.workspace.dialect.quote_float, self.table.rows
        if self.classes:
            counts = sorted((int(row["y"]), row["n"]) for row in self.totals(rows, ["y"]))
            gaps = " ".join(f"WHEN {y} THEN {number(1 - n / self.table.count)}" for y, n in counts)
            gap = f"CASE y {gaps} END"
        else:
            z = self.scale.scaled("y", self.workspace.dialect)
            gap = f"ABS({z} - {number(self.totals(rows, [], z=z)[0]['z'] / self.table.count)}) / 2"
        surprise = f"{gap} * {self.weight}"
        return surprise, self.totals(rows, [], surprise=surprise)[0]["surprise"] / self.table.count

    def notes(self, thinned: bool) -> list[str]:
        notes = ["Numbers with many distinct values were cut into quantile bins."] * self.table.binned.merges_values
        notes += [
            f"Nodes with at least {LEAST_SAMPLE_ROWS_IN_NODE} rows in a seeded sample chose their splits from it; "
            "counts and estimates come from all rows."
        ] * thinned
        notes += ["Every split is exact, but the runners-up that --detail lists may be approximate."] * self.narrows
        return [f"{note} --exact turns this off." for note in notes]


def exact_totals(workspace: Workspace, rows: str, count: int, by: list[str], **terms: str) -> list[dict[str, float]]:
    """Sums, the same in any order, of terms between -1 and 1 over at most `count` rows."""
    found = workspace.fetch("evaluate/totals", rows=rows, by=by, terms=terms, unit=exact_unit(count))
    return sorted(found, key=lambda row: [row[column] for column in by])


def prepare(
    workspace: Workspace,
    data: Dataset,
    settings: Settings,
    target: Feature,
    exact_when_small: bool,
    folds: bool = False,
) -> Learning:
    """Pack the rows. With `folds`, they have a column `fold`, which is carried along."""
    rows = data.rows
    features = learn_predictors(workspace, data, data.roles.predictors)
    carried = ({"weight": data.weight} if data.weight else {}) | ({"fold": "fold"} if folds else {})
    staged = stage(workspace, rows, {"y": target, **plain_names(features)}, **carried)
    small = is_small(rows.count)
    most_bins = None if settings.exact or (exact_when_small and small) else 255 if exact_when_small or small else 127
    table = code_rows(workspace, staged, rows.count, features, ["y", *carried], most_bins, settings.seed)
    return Learning(workspace, settings, table, target, learn_scale(workspace, data))

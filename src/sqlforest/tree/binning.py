"""Cuts numbers into bins."""

from collections.abc import Sequence
from itertools import pairwise

from sqlforest.db.workspace import Workspace
from sqlforest.sources.features import midpoint
from sqlforest.tree.draws import Purpose, seed_for

# Up to this many rows, bins are found from all of them, and cart uses every distinct value.
SMALL_TABLE_ROWS = 100_000
SAMPLE_ROWS_A_FINE_BIN = 200
BAND_SAMPLE_ROWS = 50_000

Edges = list[tuple[float, float]]
"""The least and greatest value in each bin of a number."""


def is_small(count: int) -> bool:
    return count <= SMALL_TABLE_ROWS


def find_bins(
    workspace: Workspace,
    rows: str,
    numbers: Sequence[int],
    most: int | None,
    fine_tails: bool = True,
    gapless: bool = True,
) -> str:
    """A table of the code of each distinct value. With no `most`, each value has its own."""
    return workspace.create(
        "bins", "prepare/bins", rows=rows, predictors=numbers, most=most, fine_tails=fine_tails, gapless=gapless
    )


def bin_edges(workspace: Workspace, bins: str, numbers: Sequence[int]) -> dict[int, Edges]:
    edges: dict[int, Edges] = {number: [] for number in numbers}
    for row in sorted(workspace.fetch("prepare/bin_edges", bins=bins), key=lambda row: row["code"]):
        edges[row["predictor"]].append((row["low"], row["high"]))
    return edges


def find_edges(
    workspace: Workspace, staged: str, count: int, numbers: Sequence[int], most: int, seed: int, fine_tails: bool
) -> dict[int, Edges]:
    """From all the rows of a small table, and from a seeded sample of a large one."""

    def edges_in(rows: str, chosen: Sequence[int]) -> dict[int, Edges]:
        return bin_edges(workspace, find_bins(workspace, rows, chosen, most, fine_tails, gapless=False), chosen)

    with workspace.scope():
        if is_small(count):
            return edges_in(staged, numbers)
        share = (SAMPLE_ROWS_A_FINE_BIN * most if fine_tails else BAND_SAMPLE_ROWS) / count
        sample = workspace.subquery("sample/thin", rows=staged, seed=seed_for(seed, Purpose.BINS), share=share)
        columns = {f"x{number}": f"x{number}" for number in numbers}
        edges = edges_in(workspace.create("bin_sample", "prepare/select", rows=sample, computed=columns), numbers)
        # A sample could miss a rare flag or count, and a column of few values is cheap to read in full.
        few = [number for number in numbers if not merges_values(edges[number])]
        return edges | (edges_in(staged, few) if few else {})


def merges_values(edges: Edges) -> bool:
    return any(low != high for low, high in edges)


def cuts_between(edges: Edges) -> list[float]:
    return [midpoint(below[1], above[0]) for below, above in pairwise(edges)]

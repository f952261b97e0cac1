"""The table that trees grow from: each predictor as a small code, and the codes packed into a few words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sqlforest.db.workspace import Workspace
from sqlforest.sources.features import MISSING, Feature
from sqlforest.sources.rows import extend
from sqlforest.tree.binning import bin_edges, find_bins, find_edges, is_small
from sqlforest.tree.draws import Purpose, seed_for
from sqlforest.tree.grids import FEWEST_CUTS, Grid, grid_for
from sqlforest.tree.thresholds import BinnedNumbers

WORD_BITS = 62


@dataclass(frozen=True)
class Word:
    bits: int
    predictors: list[int]


@dataclass(frozen=True)
class CodedTable:
    rows: str
    """row_id_pt, the carried columns, the words, and `lot`: a seeded number for each row."""
    count: int
    carried: list[str]
    features: list[Feature]
    words: list[Word]
    places: str
    """Where each predictor's code lies in the words."""
    bins: str | None
    """Each distinct value's code, if every value has its own. The values are then carried too."""
    binned: BinnedNumbers
    """Otherwise, the values that each code stands for."""

    @property
    def columns(self) -> list[str]:
        return ["row_id_pt", *self.carried, *(f"word{number}" for number in range(len(self.words)))]

    @property
    def scored_words(self) -> list[Word]:
        """The words, unless thresholds are values, which they can't be compared with."""
        return [] if self.bins else self.words

    def unpacked(self, workspace: Workspace, rows: str, predictors: Sequence[int], narrow: bool = False) -> str:
        """Packed rows, with these predictors as x0, x1 and so on, as scoring wants them; `narrow` suits storing."""
        codes = _codes(workspace, self.words)
        if narrow:
            codes = {number: workspace.d.narrow(codes[number], mask + 1) for number, *_, mask in slots(self.words)}
        computed = {}
        for number in predictors:
            if f"x{number}" not in self.carried:
                may_be_null = number in self.binned.edges and self.features[number].had_missing
                computed[f"x{number}"] = f"NULLIF({codes[number]}, {MISSING})" if may_be_null else codes[number]
        return extend(workspace, rows, **computed)


def code_rows(
    workspace: Workspace,
    staged: str,
    count: int,
    features: Sequence[Feature],
    carried: Sequence[str],
    most_bins: int | None,
    seed: int,
) -> CodedTable:
    """Pack staged rows. With no `most_bins`, every distinct value of a number keeps a code of its own."""
    numbers = [number for number, feature in enumerate(features) if not feature.is_categorical]
    bins, edges = None, {}
    looks_up = not most_bins or is_small(count)
    if numbers and looks_up:
        staged = workspace.create("staged", "prepare/copy", rows=staged)
        bins = find_bins(workspace, staged, numbers, most_bins)
    if numbers and most_bins:
        if bins:
            edges = bin_edges(workspace, bins, numbers)
        else:
            edges = find_edges(workspace, staged, count, numbers, most_bins, seed, fine_tails=True)
        counts = {number: len(edges[number]) for number in numbers}
    else:
        found = workspace.fetch("prepare/bin_counts", bins=bins) if bins else []
        counts = {row["predictor"]: int(row["codes"]) for row in found}
        carried = [*carried, *(f"x{number}" for number in numbers)]
    last_code = [
        f.unseen_code - 1 if f.is_categorical else counts.get(number) or 1 for number, f in enumerate(features)
    ]
    binned = BinnedNumbers(edges, len(features))
    cuts = {} if looks_up else binned.cuts

    words = _layout(last_code)
    places = _places(workspace, words, features)
    grids, cells = _grids(workspace, cuts)
    context: dict[str, Any] = {"rows": staged, "words": words, "places": places, "numbers": numbers, "carried": carried}
    context |= {"bins": bins, "cuts": cuts, "grids": grids, "cells": cells}
    with workspace.planning_as_written():
        rows = workspace.create("coded", "prepare/pack", lot_seed=seed_for(seed, Purpose.LOTS), **context)
    workspace.drop(staged, cells)
    if numbers:
        codes = _codes(workspace, words)
        least = workspace.fetch_one("prepare/ranges", rows=rows, values=[codes[number] for number in numbers])
        gaps = {number for place, number in enumerate(numbers) if least[f"low_{place}"] == MISSING}
        features = [replace(f, had_missing=True) if number in gaps else f for number, f in enumerate(features)]
    exact_bins = None if most_bins else bins
    return CodedTable(rows, count, [*carried, "lot"], list(features), words, places, exact_bins, binned)


def code_levels(
    workspace: Workspace, staged: str, count: int, features: Sequence[Feature], carried: Sequence[str]
) -> CodedTable:
    """Pack rows that hold only levels and bands. They are read once, so they are not stored."""
    words = _layout([feature.unseen_code - 1 for feature in features])
    context: dict[str, Any] = {
        "words": words,
        "numbers": [],
        "bins": None,
        "cuts": {},
        "grids": {},
        "carried": carried,
        "lot_seed": None,
    }
    rows = workspace.subquery("prepare/pack", rows=staged, **context)
    places = _places(workspace, words, features)
    return CodedTable(rows, count, list(carried), list(features), words, places, None, BinnedNumbers({}, len(features)))


def _grids(workspace: Workspace, cuts: dict[int, list[float]]) -> tuple[dict[int, Grid], str]:
    """The grids of the numbers that gain from one, and the table of their cells."""
    chosen = [number for number in cuts if len(cuts[number]) >= FEWEST_CUTS][: workspace.d.grid_joins]
    grids = {number: grid_for(cuts[number]) for number in chosen}
    parts = [(np.full(len(g.code), number), np.arange(len(g.code)), g.code, g.cut) for number, g in grids.items()]
    columns = zip(("predictor", "cell", "code", "cut"), zip(*parts, strict=True), strict=False)
    return grids, workspace.upload("cells", {name: np.concatenate(part) for name, part in columns}) if grids else ""


def _layout(last_code: list[int]) -> list[Word]:
    """Predictors of like size share a word, so little of a histogram's array is wasted."""
    waiting = sorted(range(len(last_code)), key=lambda number: -last_code[number].bit_length())
    words = []
    while waiting:
        bits = max(1, last_code[waiting[0]].bit_length())
        words.append(Word(bits, waiting[: WORD_BITS // bits]))
        waiting = waiting[WORD_BITS // bits :]
    return words


def slots(words: Sequence[Word]) -> list[tuple[int, int, int, int]]:
    """(predictor, word, shift, mask) for each slot."""
    return [
        (predictor, number, place * word.bits, 2**word.bits - 1)
        for number, word in enumerate(words)
        for place, predictor in enumerate(word.predictors)
    ]


def _places(workspace: Workspace, words: list[Word], features: Sequence[Feature]) -> str:
    predictor, word, shift, mask = np.array(slots(words)).T
    is_ordered = [int(not features[number].is_categorical) for number in predictor]
    columns = {"slot": np.arange(len(word)), "predictor": predictor, "word": word, "shift": shift, "mask": mask}
    return workspace.upload("places", {**columns, "multiplier": 2**shift, "is_ordered": is_ordered})


def _codes(workspace: Workspace, words: list[Word]) -> dict[int, str]:
    return {predictor: workspace.d.bits(f"word{word}", shift, mask) for predictor, word, shift, mask in slots(words)}

"""Plans the passes over a level's members that fill its histogram."""

from dataclasses import dataclass, replace

from sqlforest.tree.coding import CodedTable
from sqlforest.tree.grower import Level

# Planning a scan costs about as much as reading this many members, so fewer members get fewer, wider scans.
MEMBERS_FOR_A_SCAN_A_WORD = 8_000
MEMBERS_FOR_A_SCAN_A_PREDICTOR = 60_000
MEMBERS_A_CELL_FOR_AN_ARRAY = 8


@dataclass(frozen=True)
class Scan:
    """One pass over the members, for `size` predictors in adjacent slots."""

    first: int
    size: int
    words: list[int]
    width: int
    is_dense: bool = False
    """There are enough members to fill much of an array of all its cells."""
    coarseness: int = 0
    """Codes from 1 are merged in runs of two to this power."""
    shift: int = 0
    is_single: bool = False


def scans(
    table: CodedTable, level: Level, mtry: int | None = None, by_node: bool = False, most_bits: int | None = None
) -> list[Scan]:
    """The quickest way to read the members. `by_node` says that nodes differ in how they read a predictor."""
    words, rows = table.words, level.rows
    if rows < MEMBERS_FOR_A_SCAN_A_WORD and not most_bits:
        return [Scan(0, len(table.features), list(range(len(words))), 2 ** words[0].bits)]
    found: list[Scan] = []
    for number, word in enumerate(words):
        first, size = sum(scan.size for scan in found), len(word.predictors)
        bits = min(word.bits, most_bits or word.bits)
        width = 2**bits + (bits < word.bits)
        is_dense = not mtry and rows >= MEMBERS_A_CELL_FOR_AN_ARRAY * level.size * width
        whole = Scan(first, size, [number], width, is_dense, coarseness=word.bits - bits)
        if rows < MEMBERS_FOR_A_SCAN_A_PREDICTOR or mtry or by_node:
            found.append(whole)
        else:
            found += [replace(whole, first=first + k, size=1, shift=k * word.bits, is_single=True) for k in range(size)]
    return found

"""A row of factors under the samples' names, such as 'Diet:chow | Sex:male' (Metabolomics Workbench)."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.guesses import FACT
from spsvm_core.tables.names import LABELS, words
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

_FACTOR = r"\pL[^:|]*: ?[^:|/\\][^|]*"
_FACTORS = rf"^{_FACTOR}(\| ?{_FACTOR})*$"
_MOST_ROWS = 10


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    if options.samples_in == "rows" or min(block.body.shape) < 3:
        return None
    head = block.body[:_MOST_ROWS]
    fits = block.cells.matching(head[:, 1:], _FACTORS)
    count = int(np.argmin([*(fits.mean(axis=1) > 0.6), False]))
    # In a table with a sample in each row, every row would look alike.
    if not count or count == len(head):
        return None
    facts = defaultdict[str, list[str]](lambda: [""] * fits.shape[1])
    for row, sample in zip(*np.nonzero(fits[:count]), strict=True):
        for factor in re.split(r" ?\| ?", block.cells.strings(head[row, [sample + 1]])[0]):
            key, value = factor.split(":", 1)
            facts[key.strip()][sample] = value.strip()
    cells, places = block.cells.extended([cell for key, values in facts.items() for cell in (key, *values)])
    index = np.vstack([block.index[:1], block.body[count:], places.reshape(len(facts), -1)])
    notes.append(f"Read the factors under the samples' names as the columns {listed(facts)}.")
    varied = [key for key, values in facts.items() if 1 < len(set(values) - {""}) <= len(values) / 2]
    varied.sort(key=lambda key: set(words(key).split()).isdisjoint(LABELS))
    hints = {"label": varied[0]} if varied else {}
    unused = dict.fromkeys(facts, FACT)
    return replace(block, cells=cells, index=index, hints=hints, unused=unused, samples_in="columns")

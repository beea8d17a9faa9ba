"""Qualtrics: the wording of each question and its import ID under the header."""

from dataclasses import replace
from itertools import pairwise

from spsvm_core.reading.layouts.ticks import with_ticks
from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions

_RESPONSE = ("ResponseId", "Response ID")
_ABOUT_THE_RESPONSE = {
    *("StartDate", "EndDate", "Status", "IPAddress", "Progress", "Duration (in seconds)", "Finished"),
    *("RecordedDate", "RecipientLastName", "RecipientFirstName", "RecipientEmail", "ExternalReference"),
    *("LocationLatitude", "LocationLongitude", "DistributionChannel", "UserLanguage"),
}


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    head = grid.head()
    keys = [row for row in head[1:] if any(cell.startswith('{"ImportId"') for cell in grid.row(row, 3))]
    # Its workbooks have the wording alone.
    wordings = [
        b for a, b in pairwise(head) if _RESPONSE in zip(grid.row(a, 20), grid.row(b, 20), strict=False)
    ]
    if keys and head.index(keys[0]) > 1:
        wordings = [head[head.index(keys[0]) - 1]]
    if not (extra := wordings[:1] + keys[:1]):
        return None
    notes.append("Skipped the rows in which Qualtrics describes its questions.")
    block = find_table(grid.without(extra), replace(options, header=True), (), notes)
    header = grid.row(head[head.index(extra[0]) - 1])
    typed_in = {name for name, key in zip(header, grid.row(extra[-1]), strict=False) if "_TEXT" in key}
    unused = {name: "describes the response" for name in block.names if name in _ABOUT_THE_RESPONSE}
    choices = [place for place, name in enumerate(block.names) if name not in typed_in and name not in unused]
    return with_ticks(replace(block, unused=unused, samples_in="rows"), choices, notes)

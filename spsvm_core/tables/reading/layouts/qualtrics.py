"""Qualtrics: the wording of each question and its import ID under the header."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.reading.layouts.ticks import with_ticks
from spsvm_core.tables.reading.rectangle import find_table

_ABOUT_THE_RESPONSE = {
    *("StartDate", "EndDate", "Status", "IPAddress", "Progress", "Duration (in seconds)", "Finished"),
    *("RecordedDate", "RecipientLastName", "RecipientFirstName", "RecipientEmail", "ExternalReference"),
    *("LocationLatitude", "LocationLongitude", "DistributionChannel", "UserLanguage"),
}


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    extra = next((row for row in (2, 1) if "".join(grid.row(row, 1)).startswith('{"ImportId"')), 0)
    # Its workbooks have the wording alone.
    if not extra and ("ResponseId", "Response ID") not in zip(grid.row(0, 20), grid.row(1, 20), strict=False):
        return None
    notes.append("Skipped the rows in which Qualtrics describes its questions.")
    block = find_table(grid.without(range(1, max(extra, 1) + 1)), replace(options, header=True), (), notes)
    typed_in = {name for name, key in zip(grid.row(0), grid.row(extra), strict=False) if "_TEXT" in key}
    unused = {name: "describes the response" for name in block.names if name in _ABOUT_THE_RESPONSE}
    choices = [place for place, name in enumerate(block.names) if name not in typed_in and name not in unused]
    return with_ticks(replace(block, unused=unused, samples_in="rows"), choices, notes)

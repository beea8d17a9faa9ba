"""The layouts that instruments and archives write. Each rule returns None for a file that is not its own."""

from spsvm_core.reading.layouts import (
    cbioportal,
    diann,
    factors,
    featurecounts,
    gct,
    geo,
    htseq,
    long,
    maxquant,
    olink,
    orange,
    qiime,
    qualtrics,
    ticks,
)
from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions

# These know a file by its first rows, and find the table in it.
_FINDERS = (geo.find, gct.find, cbioportal.find, qiime.find, orange.find, qualtrics.find)
# These know a table by its names, in whatever format it came. They apply in turn.
_ARRANGERS = (
    maxquant.arrange,
    diann.arrange,
    featurecounts.arrange,
    factors.arrange,
    olink.arrange,
    long.arrange,
    htseq.arrange,
    ticks.arrange,
)


def table_in(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block:
    for find in _FINDERS if options.header is not False else ():
        if (block := find(grid, options, expected, notes)) is not None:
            return block
    return find_table(grid, options, expected.names, notes)


def arranged(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block:
    for arrange in _ARRANGERS if block.header else ():
        block = arrange(block, options, expected, notes) or block
    return block

"""Rows of totals, subtotals and averages, which are no samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spsvm_core.reading.headers import SAMPLE_ROWS, numeric_columns
from spsvm_core.tables.cells import EMPTY, TEXT, WHOLE, Cells
from spsvm_core.tables.grid import Block
from spsvm_core.wording import counted, listed

_TOTAL = (
    "(sub|grand)?[- ]?tota(ls?|le|ux|al)|sum|somme|suma"
    "|(zwischen|gesamt)?(summe|ergebnis)|gesamt|итого|合計|合计"
)
_STATISTIC = (
    r"average|avg|mean|median|min(imum)?|max(imum)?|count|sd|sem?|st\.?d?\.? ?dev\w*|std|standard \w+|cv"
)
_SAYS_TOTAL = rf"(?i)^({_TOTAL}):?$"
_MENTIONS_TOTAL = rf"(?i)(^|\s)({_TOTAL}|average|mean|overall)($|[\s:])"
_SAYS_STATISTIC = rf"(?i)^({_STATISTIC})[.:]?$"
_NAMING_COLUMNS = 3  # such a row says what it is in one of the first columns
_CHECKED_COLUMNS = 12
_MOST_CLOSING = 10
_FEW_VALUES = 10  # in such a column, any sample may hold the median


def without_totals(block: Block, notes: list[str]) -> Block:
    """A row is one if its numbers are those of other rows, or if it says so where no sample could."""
    cells, body = block.cells, block.body
    numeric = np.flatnonzero(numeric_columns(cells.forms[body[:SAMPLE_ROWS]]))[:_CHECKED_COLUMNS]
    if len(body) < 3 or not len(numeric):
        return block
    firsts = body[:, :_NAMING_COLUMNS]
    is_text, mentions = cells.forms[firsts] == TEXT, np.zeros(firsts.shape, bool)
    mentions[is_text] = cells.matching(firsts[is_text], _MENTIONS_TOTAL)
    is_titled, is_nameless = np.asarray(mentions.any(axis=1)), cells.forms[body[:, 0]] == EMPTY
    suspects = is_titled | (is_nameless & (is_nameless.mean() < 0.5))
    closing = _closing_statistics(cells, firsts)
    suspects |= closing
    if not suspects.any():
        return block
    titles = np.where(is_titled, firsts[np.arange(len(body)), mentions.argmax(axis=1)], -1)
    values = cells.values[body[:, numeric]]
    totals = _restate_others(values, suspects, is_titled)
    # Among the many rows of a level such as 'Total knee', one may agree by chance.
    by_title = pd.Series(totals[suspects]).groupby(np.array(cells.strings(titles[suspects])))
    totals[suspects] = by_title.transform("mean") > 0.7
    for column in np.flatnonzero(mentions.any(axis=0)):
        totals |= _say_so(block, firsts[:, column], suspects)
    if (totals & closing).any() or _describe_others(values[closing], values[~suspects]):
        totals |= closing
    if not totals.any() or totals.all():
        return block
    words = dict.fromkeys(cells.strings(titles[totals & is_titled]))
    note = f"Left out {counted(int(totals.sum()), 'row')} of totals or averages"
    note += f" ({listed(words, 3)})." if words else "."
    notes.append(note)
    return replace(block.without_rows(totals), undo=block.undo | {note: {"keep_totals": True}})


def _closing_statistics(cells: Cells, firsts: np.ndarray) -> np.ndarray:
    """The last rows, as far up as each is named like 'SD' or 'Max'. They go only if one of them is sure."""
    closing = np.zeros(len(firsts), bool)
    for row in reversed(range(len(firsts))):
        if (
            not cells.matching(firsts[row], f"{_SAYS_TOTAL}|{_SAYS_STATISTIC}").any()
            or closing.sum() > _MOST_CLOSING
        ):
            break
        closing[row] = True
    return closing


def _describe_others(rows: np.ndarray, samples: np.ndarray) -> bool:
    """Whether one of `rows` holds the samples' standard deviations, standard errors or medians."""
    if not len(rows):
        return False
    columns = pd.DataFrame(samples)
    found = np.array([columns.std(), columns.std(ddof=0), columns.sem(), columns.median()])
    is_telling = (columns.nunique() > _FEW_VALUES).to_numpy()
    agrees = np.isclose(rows[:, None], found, rtol=0.01, atol=0) & is_telling
    return bool((agrees.sum(axis=2) >= max(0.6 * is_telling.sum(), 2)).any())


def _say_so(block: Block, column: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """'Total' among IDs or numbers, or only at the end. Among kinds of surgery it is one more kind."""
    says = block.cells.matching(column, _SAYS_TOTAL)
    others = column[~suspects][:SAMPLE_ROWS]
    is_category = len(block.cells.take(others).unique()) <= len(others) / 2
    if is_category and not (block.cells.forms[others] >= WHOLE).all():
        is_last = says.sum() == 1 and suspects[says.argmax() :].all()
        return says & is_last
    return says


def _restate_others(values: np.ndarray, suspects: np.ndarray, is_titled: np.ndarray) -> np.ndarray:
    """The suspects that hold the sum of their section or of all samples, or else, if titled, the mean."""
    samples = np.where(suspects[:, None], np.nan, values)
    sums, counts = np.nancumsum(samples, axis=0), np.cumsum(~np.isnan(samples), axis=0)
    rows = np.flatnonzero(suspects)
    # A section ends at the last suspect that a sample follows.
    ends = np.flatnonzero(suspects[:-1] & ~suspects[1:])
    before = np.r_[-1, ends][np.searchsorted(ends, rows)]
    found = np.zeros(len(values), bool)
    section = [part[rows] - np.where(before[:, None] < 0, 0, part[before]) for part in (sums, counts)]
    with np.errstate(all="ignore"):  # a section may have no values
        for total, count in (section, (sums[-1], counts[-1])):
            agrees = np.isclose(values[rows], total, rtol=1e-3, atol=0)
            agrees |= np.isclose(values[rows], total / count, rtol=2e-3, atol=0) & is_titled[rows, None]
            telling = ~np.isnan(values[rows]) & (count > np.where(is_titled[rows, None], 0, 1)) & (total != 0)
            fewest = np.maximum(telling.sum(axis=1) * 0.6, np.where(is_titled[rows], 1, 2))
            found[rows] |= (agrees & telling).sum(axis=1) >= fewest
    return found

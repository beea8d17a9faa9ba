"""Which column is the label, the ID, the subject or the split, and which are of no use as features."""

from collections.abc import Collection

import numpy as np

from spsvm_core.tables.names import LABELS, SURE_LABELS, names_a_subject, names_an_id, words
from spsvm_core.tables.profile import FEWEST_ROWS
from spsvm_core.tables.table import Table

ID_LIKE, MIXED, MANY, DATES, SPLIT_LIKE, CONSTANT, EMPTY = (
    "looks like an ID",
    "mixes numbers and text",
    "too many different values for a category",
    "dates or times",
    "holds only train and test",
    "the same in every row",
    "empty",
)
FACT = "describes the samples"  # and so may be the label
MOST_CLASSES = 50
_MOST_CODED = 3
_FEWEST_SUBJECTS = 8


def id_like(table: Table) -> list[str]:
    """Text that hardly repeats, row counters, and codes named as IDs. Other integers are measurements."""
    facts = table.profile
    unique = (facts.distinct >= 0.9 * facts.present) & (facts.present >= max(FEWEST_ROWS, table.n_rows / 2))
    found = facts.counter | (unique & ~facts.number)
    many = (facts.distinct > MOST_CLASSES) | (facts.distinct > facts.present / 2)
    for name in facts.index[many & (facts.whole | ~facts.number)].tolist():
        if names_an_id(name):
            found[name] = True
    # A file without a header often starts with a long sample number, before measurements that are not whole.
    if facts.index[0] == "column_1" and len(facts) > 2 and unique.iloc[0] and facts.whole.iloc[0]:
        found.iloc[0] |= table.frame["column_1"].min() >= 1000 and facts.whole.mean() < 0.5
    return [name for name in facts.index[found].tolist() if table.kinds[name] not in ("date", "quantity")]


def split_like(table: Table) -> list[str]:
    return table.profile.index[table.profile.split].tolist()


def guess_id(table: Table, taken: Collection[str | None]) -> str | None:
    facts = table.profile
    names = [name for name in id_like(table) if name not in taken]
    names = [name for name in names if facts.distinct[name] >= 0.9 * table.n_rows]
    # A real name tells more than a row counter.
    return min(names, key=lambda name: (facts.counter[name], not names_an_id(name)), default=None)


def guess_subject(table: Table, taken: Collection[str | None]) -> str | None:
    facts = table.profile
    repeats = (
        (facts.distinct >= _FEWEST_SUBJECTS)
        & (facts.distinct < facts.present)
        & (facts.whole | ~facts.number)
    )
    return next(
        (name for name in facts.index[repeats].tolist() if name not in taken and names_a_subject(name)), None
    )


def guess_label(table: Table, taken: Collection[str | None]) -> str | None:
    """By name; else by having few values, above all in the last or first column."""
    technical = [name for name, why in table.unused.items() if why != FACT]
    facts = table.profile[~table.profile.index.isin([*taken, *technical])]
    few = (facts.distinct > 1) & (facts.distinct <= MOST_CLASSES) & (facts.whole | ~facts.number)
    few &= facts.distinct <= np.maximum(2, facts.present / 2)
    if table.options.samples_in == "columns" or table.options.long:
        # Genes that are seldom seen have few values too. A row of classes stands out, and has small numbers.
        codes = facts.index[few & facts.number]
        unnamed = few & facts.number & ~facts.index.str.lower().isin(LABELS)
        if len(codes) > _MOST_CODED or (table.frame[codes].abs().to_numpy() > MOST_CLASSES).any():
            few &= ~unnamed
    by_word = {words(name): name for name in reversed(facts.index.tolist()) if len(name) < 12}
    for word in LABELS:
        if word in by_word and (few[by_word[word]] or word in SURE_LABELS):
            return by_word[word]
    candidates = [name for name in facts.index[few].tolist() if table.kinds[name] != "date"]
    if not candidates:
        return None
    named = [name for name in candidates if set(words(name).split()) & set(SURE_LABELS)]
    texts = [name for name in candidates if table.kinds[name] != "number"]
    binary = facts.index[few & (facts.distinct == 2)].tolist()
    last, first = facts.index[-1], facts.index[0]
    choices = [
        named[-1:],
        [last] if last in texts or last in binary else [],
        [first] if first in texts and len(texts) == 1 and last not in candidates else [],
        [last] if last in candidates and facts.distinct[last] <= 10 else [],
        texts[-1:],
        [first] if first in binary else binary[-1:],
        [last] if last in candidates else [first] if first in candidates else [],
    ]
    return next((choice[0] for choice in choices if choice), None)


def unusable(table: Table) -> dict[str, str]:
    """The columns that are not features unless the user says so, each with its reason."""
    facts = table.profile
    crowded = ~facts.number & (facts.distinct > facts.present / 2) & (facts.distinct > 20)
    reasons = {name: MANY for name in facts.index[crowded].tolist() if table.kinds[name] != "quantity"}
    reasons |= dict.fromkeys(id_like(table), ID_LIKE)
    for name in [name for name in reasons if table.kinds[name] == "category" and not names_an_id(name)][
        :1000
    ]:
        levels = table.frame[name].cat.categories[:200]
        if 0.3 < levels.str.fullmatch(r"[-+]?[\d.,]+").mean() < 1:
            reasons[name] = MIXED
    reasons |= {name: DATES for name, kind in table.kinds.items() if kind == "date"}
    # Spreadsheets and databases also write dates as 45292 or 20240101.
    for name in facts.index[facts.number & facts.index.str.contains("(?i)date")].tolist():
        values = table.frame[name].dropna()
        if "date" in words(name).split() and (values.between(2e4, 6e4) | values.between(1.9e7, 2.1e7)).all():
            reasons[name] = DATES
    # One word or a blank, as a tick box gives, is not constant.
    constant = (facts.distinct == 1) & (facts.number | (facts.present == table.n_rows))
    reasons |= dict.fromkeys(facts.index[constant].tolist(), CONSTANT)
    reasons |= dict.fromkeys(split_like(table), SPLIT_LIKE)
    return reasons | dict.fromkeys(facts.index[facts.present == 0].tolist(), EMPTY) | table.unused

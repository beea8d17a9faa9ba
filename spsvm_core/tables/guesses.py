"""Which column is the label, the ID, the subject, the batch or the split, and which are no features."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from spsvm_core.tables.names import (
    LABELS,
    ROW_NAME,
    SURE_LABELS,
    names_a_batch,
    names_a_frequency,
    names_a_matched_set,
    names_a_site,
    names_a_subject,
    names_a_survey_weight,
    names_an_id,
    names_an_individual,
    words,
)
from spsvm_core.tables.profile import FEWEST_ROWS
from spsvm_core.tables.quantities import why_mixed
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
BATCH_LIKE, SPLIT = "marks a batch", "its two numbers are used instead"
MATCHED, SURVEY_WEIGHT = "names matched sets", "a survey weight"
FACT = "describes the samples"  # and so may be the label
MOST_CLASSES = 50
_MOST_CODED = 3
_ID_PARTS = (
    "id|index|unnamed|barcode|mrn|case|#|no|nr|num|code|name|subj|patient|donor|participant|individual|person"
    "|animal|mouse|sample|specimen|record|row|customer|respondent|volunteer"
)
FEW_KINDS = 8
_LARGEST_SET = 11  # a case and ten controls
_WIDEST_FREQUENCY_TABLE = 30


def _named(names: pd.Index, part: str, test: Callable[[str], bool]) -> list[str]:
    """The names that pass a test. Only those that hold `part` can, which spares it thousands of genes."""
    return [name for name in names[names.str.lower().str.contains(part)].tolist() if test(name)]


def id_like(table: Table) -> list[str]:
    """Text that hardly repeats, row counters, and codes named as IDs. Other integers are measurements."""
    facts = table.profile
    unique = (facts.distinct >= 0.9 * facts.present) & (facts.present >= max(FEWEST_ROWS, table.n_rows / 2))
    found = facts.counter | (unique & ~facts.number)
    many = (facts.distinct > MOST_CLASSES) | (facts.distinct > facts.present / 2)
    found[_named(facts.index[many & (facts.whole | ~facts.number)], _ID_PARTS, names_an_id)] = True
    # A file without a header often starts with a long sample number, before measurements that are not whole.
    if facts.index[0] == "column_1" and len(facts) > 2 and unique.iloc[0] and facts.whole.iloc[0]:
        found.iloc[0] |= table.frame["column_1"].min() >= 1000 and facts.whole.mean() < 0.5
    return [
        name for name in facts.index[found].tolist() if table.kinds[name] in ("number", "category", "yes/no")
    ]


def split_like(table: Table) -> list[str]:
    """The columns that hold only words such as train and test."""
    return table.profile.index[table.profile.split].tolist()


def guess_id(table: Table, taken: Collection[str | None]) -> str | None:
    facts = table.profile
    names = [name for name in id_like(table) if name not in taken]
    names = [name for name in names if facts.distinct[name] >= 0.9 * table.n_rows]
    # A real name tells more than a row counter.
    return min(names, key=lambda name: (facts.counter[name], not names_an_id(name)), default=None)


def repeated_ids(table: Table) -> list[str]:
    """The columns that name a subject or a sample, and some more than once. The coarsest comes first."""
    facts = table.profile
    repeats = (facts.distinct > 1) & (facts.distinct < facts.present) & (facts.whole | ~facts.number)
    names = [
        n for n in _named(facts.index[repeats], _ID_PARTS, names_an_individual) if not _holds_kinds(table, n)
    ]
    return sorted(names, key=lambda name: (not names_a_subject(name), facts.distinct[name]))


def _holds_kinds(table: Table, name: str) -> bool:
    """Whether 'patient' is yes or no, or 'sample' is blood or urine."""
    if table.profile.distinct[name] >= FEW_KINDS or (" " in words(name) and name != ROW_NAME):
        return False
    if table.kinds[name] == "number":
        return bool(table.frame[name].dropna().isin((0, 1)).all())
    are_words = table.frame[name].cat.categories.str.fullmatch(r"\D{3,}").all()
    return table.kinds[name] == "yes/no" or bool(
        are_words and (not names_a_subject(name) or table.profile.distinct[name] == 2)
    )


def _groupings(table: Table) -> pd.Index:
    facts = table.profile
    return facts.index[facts.distinct.between(2, facts.present / 2) & (facts.whole | ~facts.number)]


def batch_like(table: Table) -> list[str]:
    """The columns whose name and values suit a batch, the likeliest first."""
    names = _named(_groupings(table), "batch|plate|run|flow|lane|chip|slide|sentrix|array", names_a_batch)
    return sorted(
        (name for name in names if table.kinds[name] != "yes/no"), key=lambda n: "batch" not in n.lower()
    )


def matched_sets(table: Table, label: str | None = None) -> list[str]:
    """The columns that name pairs or small sets: by their name, or as each set has exactly one case."""
    facts = table.profile.loc[_groupings(table)]
    names = facts.index[facts.distinct >= np.maximum(5, facts.present / _LARGEST_SET)]
    found = _named(
        names, "pair|match|set|trip|sib|litter|cage|couple|dyad|strat|twin|fam|hh|house", names_a_matched_set
    )
    if label is None or table.profile.distinct.get(label) != 2:
        return found
    is_case = table.column(label) == table.column(label).value_counts().idxmin()
    sizes = facts.distinct[names]
    for name in sizes.index[(sizes == is_case.sum()) & (sizes >= 10)][:20].difference(found):
        in_each = table.column(name).groupby(is_case).nunique() == sizes[name]
        if in_each.all() and not names_an_individual(name):
            found.append(name)
    return found


def survey_weights(table: Table) -> list[str]:
    """By name. A plain 'weight' is a body's, unless it averages 1 as scaled survey weights do."""
    facts = table.profile

    def is_weight(name: str) -> bool:
        column = table.frame[name]
        is_scaled = words(name) in ("weight", "weights", "wt", "wgt", "w") and abs(column.mean() - 1) < 0.02
        return (names_a_survey_weight(name) or is_scaled) and bool(column.min() >= 0)

    return _named(facts.index[facts.number & (facts.distinct > 1)], "w", is_weight)


def frequency_like(table: Table) -> list[str]:
    """A count of the rows with each combination of the other columns, which therefore never repeats."""
    facts = table.profile
    if table.matrix is not None or len(facts) > _WIDEST_FREQUENCY_TABLE:
        return []
    counts = facts.index[facts.number & facts.whole & (facts.present >= 0.9 * table.n_rows) & ~facts.counter]

    def counts_the_rows(name: str) -> bool:
        others = facts.drop(index=name)
        others = others[others.distinct.between(2, 0.75 * table.n_rows)]
        unexplained = len(facts) - 1 - len(others) - np.count_nonzero(facts.distinct <= 1)
        if len(others) < 2 or unexplained > len(id_like(table)) or table.frame[name].min() < 0:
            return False
        if table.frame[name].max() < 2 or table.frame.duplicated(others.index.tolist()).any():
            return False
        # Rows about single people would have repeated, unless the combinations far outnumber them.
        combinations = np.prod(others.distinct.to_numpy(float))
        return name == "Freq" or combinations <= max(table.n_rows**2 / 10, 2 * table.n_rows)

    return [name for name in counts if names_a_frequency(name) and counts_the_rows(name)]


def date_like(table: Table) -> list[str]:
    """Spreadsheets and databases also write dates as 45292 or 20240101."""
    facts = table.profile
    found = [name for name in facts.index[~facts.number] if table.kinds[name] == "date"]
    for name in facts.index[facts.number & facts.index.str.contains("(?i)date")].tolist():
        values = table.frame[name].dropna()
        if "date" in words(name).split() and (values.between(2e4, 6e4) | values.between(1.9e7, 2.1e7)).all():
            found.append(name)
    return found


def site_like(table: Table, features: Sequence[str]) -> list[str]:
    """A site may be a batch, or a true cause."""
    sites = _named(_groupings(table), "site|cent|hospital|clinic|lab|cohort", names_a_site)
    return [name for name in sites if name in features or name in table.unused]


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
    by_word = {
        words(name): name
        for name in reversed(_named(facts.index, "|".join(LABELS), lambda name: len(name) < 12))
    }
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
    reasons |= dict.fromkeys(batch_like(table), BATCH_LIKE)
    reasons |= dict.fromkeys((*id_like(table), *repeated_ids(table)), ID_LIKE)
    for name in [name for name in reasons if table.kinds[name] == "category" and not names_an_id(name)][
        :1000
    ]:
        levels = table.frame[name].cat.categories[:200]
        if 0.3 < levels.str.fullmatch(r"[-+]?[\d.,]+").mean() < 1:
            reasons[name] = MIXED
    for name, kind in table.kinds.items():
        if kind in ("pair", "mixed"):
            reasons[name] = SPLIT if kind == "pair" else why_mixed(table.frame[name].cat.categories)
    reasons |= dict.fromkeys(date_like(table), DATES)
    reasons |= dict.fromkeys(matched_sets(table), MATCHED)
    reasons |= dict.fromkeys(survey_weights(table), SURVEY_WEIGHT)
    # One word or a blank, as a tick box gives, is not constant.
    constant = (facts.distinct == 1) & (facts.number | (facts.present == table.n_rows))
    reasons |= dict.fromkeys(facts.index[constant].tolist(), CONSTANT)
    reasons |= dict.fromkeys(split_like(table), SPLIT_LIKE)
    return reasons | dict.fromkeys(facts.index[facts.present == 0].tolist(), EMPTY) | table.unused

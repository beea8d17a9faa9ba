"""The levels of a category: which are spellings of one another, and whether they have an order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from spsvm_core.wording import listed, quoted

MERGED_SPELLINGS = "Merged spellings"  # how the note starts

# Each scale runs upwards. Answers that share a step are separated by a bar.
_SCALES = (
    "none|no|absent|normal|nil, minimal|trace|very mild, mild|slight, moderate|medium, moderately severe, "
    "severe|marked, very severe|extreme|profound|critical",
    "none, very low|vlow, low, medium|med|mid|middle|moderate|intermediate|normal|average, "
    "high, very high|vhigh",
    "very small|xs, small, medium|med, large|big, very large|xl",
    "very poor|very bad|terrible, poor|bad, fair|average|ok|okay|neutral, good, very good, excellent",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually|very often, always",
    "never, yearly, monthly, weekly, daily",
    "not at all, a little|slightly, somewhat|moderately, quite a bit|very|a lot, very much|extremely",
    "much worse, worse, same|unchanged|no change|stable, better|improved, much better|much improved",
    *(
        f"strongly {no}|very {no}|extremely {no}, {no}, somewhat {no}|slightly {no}, "
        f"neutral|undecided|neither|neither {yes} nor {no}, "
        f"somewhat {yes}|slightly {yes}, {yes}, strongly {yes}|very {yes}|extremely {yes}"
        for no, yes in (("disagree", "agree"), ("dissatisfied", "satisfied"), ("unlikely", "likely"))
    ),
    *(
        ", ".join(f"{word}{step}" for step in ("0", "i", "ii", "iii", "iv", "v"))
        for word in ("", "stage", "grade")
    ),
)
_FEWEST_STEPS, _MOST_STEPS = 3, 12
_NUMBERED = r"(?i)(\d\d?) ?[-=.:)] ?[^\W\d].*|(?:grade|stage|level) ?(\d\d?)"  # '1 - poor', 'Grade 2'
_GENOTYPE = r"(?i)([a-z])[/|]?\1"


def spelling(name: str) -> str:
    """The same for levels that differ only in case, spaces or a final full stop."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def renamed(values: pd.Categorical, names: Mapping[str, str | None]) -> pd.Categorical:
    """With these levels under new names, which may join others. None makes one missing. The order stays."""
    targets = [names.get(name, name) for name in values.categories]
    order = {name: place for place, name in enumerate(values.categories)}
    kept = sorted({name for name in targets if name is not None}, key=lambda n: (order.get(n, len(order)), n))
    places = {name: place for place, name in enumerate(kept)}
    codes = np.array([*(-1 if name is None else places[name] for name in targets), -1])
    return pd.Categorical.from_codes(codes[values.codes], kept)


def has_spellings(levels: pd.Index) -> bool:
    """Whether some levels of a feature are spellings of others. 'AA', 'Aa' and 'aa' are three genotypes."""
    names = levels.tolist()
    return len(set(map(spelling, names))) < len(names) and not all(re.fullmatch(_GENOTYPE, n) for n in names)


def merged_spellings(values: pd.Categorical, name: str, notes: list[str]) -> pd.Categorical:
    """With each level under its commonest spelling that has no full stop. `name` is the column's."""
    counts, spellings = values.value_counts(), defaultdict(list)
    for level in sorted(
        values.categories, key=lambda text: (text[-1:] == ".", -counts[text], text.swapcase())
    ):
        spellings[spelling(level)].append(level)
    merges = [f"{listed(same[1:])} into {quoted(same[0])}" for same in spellings.values() if same[1:]]
    if merges:
        more = f"; and {len(merges) - 5:,} more" if merges[5:] else ""
        notes.append(f"{MERGED_SPELLINGS} in {quoted(name)}: {'; '.join(merges[:5])}{more}.")
    return renamed(values, {level: same[0] for same in spellings.values() for level in same})


def with_merged_spellings(X: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The features, with the spellings of each level merged."""
    categories = {name: dtype.categories for name, dtype in X.dtypes.items() if dtype.kind != "f"}
    shared = {id(levels): levels for levels in categories.values()}  # as thousands of genotypes are
    varied = {key for key, levels in shared.items() if has_spellings(levels)}
    if varied:
        X = X.copy(deep=False)
    for name in (name for name, levels in categories.items() if id(levels) in varied):
        X[name] = merged_spellings(X[name].array, str(name), notes)
    return X


def level_numbers(levels: pd.Index, labels: Mapping[str, str]) -> dict[str, float]:
    """The number that each level stands for, if they are ordered answers; else nothing.

    `labels` maps a file's own codes to their meanings, and goes before the scales that everyone knows.
    """
    coded = {
        spelling(label): float(code) for code, label in labels.items() if re.fullmatch(r"-?\d+(\.\d+)?", code)
    }
    if coded:
        return {level: coded[spelling(level)] for level in levels if spelling(level) in coded}
    if len(levels) > 3 * _MOST_STEPS or not _FEWEST_STEPS <= len(set(map(spelling, levels))) <= _MOST_STEPS:
        return {}
    numbered = {level: re.fullmatch(_NUMBERED, level) for level in levels}
    if all(numbered.values()):
        return {level: float(found[1] or found[2]) for level, found in numbered.items() if found}
    keys = {level: spelling(re.sub("[-_]", "", level)) for level in levels}
    for scale in _SCALES:
        steps = {spelling(word): i for i, step in enumerate(scale.split(", ")) for word in step.split("|")}
        if steps.keys() >= set(keys.values()):
            used = sorted({steps[key] for key in keys.values()})
            starts_at_nothing = used[0] == 0 and re.match(r"none|never|not|\w*0", scale)
            return {
                level: used.index(steps[key]) + (0.0 if starts_at_nothing else 1.0)
                for level, key in keys.items()
            }
    return {}

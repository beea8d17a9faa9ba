"""A follow-up time and its event: finding the two columns, and reading them.

Names propose a pair, and the data confirm or refute it. Neither would do alone: a loan's term may be called
"Time", and events need not come sooner than the rest when few rows are censored.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.convert import as_category
from spsvm_core.tables.levels import merged_spellings, spelling
from spsvm_core.tables.names import LABELS, SURE_LABELS, words
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted, unknown

if TYPE_CHECKING:
    from spsvm_core.tables.roles import Roles

_UNIT = r"(time|months?|mos?|mths?|days?|years?|yrs?|weeks?|wks?|duration)"
_ENDPOINT = r"(os|dfs|pfs|rfs|dss|css|efs|dmfs|mfs|pfi|dfi|bcr|ttp|ttr|ttf)"
_EVENT = r"(events?|evt|deaths?|dead|died|deceased|mortality|relapsed?|recur(rence|red)?|progress(ion|ed))"
_CENSORED = r"(cens(or(ed|ing)?)?|cnsr|alive|survived|living)"
_FOLLOW_UP = r"(surv(ival)?|fu|f u|fup|follow ?up)"
_ANY = rf"({_ENDPOINT}|{_EVENT}|{_FOLLOW_UP})"
# How surely a name speaks of a follow-up time, or of an event. The first pattern that fits counts.
_TIME_NAMES = (
    (3, rf"(\w+ ){{0,3}}{_ANY} ?(free )?(time |status )?(in )?{_UNIT}"),
    (
        3,
        rf"{_UNIT} ((to|until|of) )?(last )?({_ANY}|contact)",
    ),
    (3, rf"(\w+ ){{0,2}}({_FOLLOW_UP}|{_ENDPOINT})|lenfol|tt[de]|[sd]time|t {_ANY}|time to \w+( {_UNIT})?"),
    (2, rf"((n|obs|observed|observation|study) ?)?{_UNIT}( (in )?{_UNIT})?|t|tt|aval|time ?\d|t\d"),
    (0, rf"(?!.*\b(age|since|from|per|of|at|ago|before|birth)\b)(.* )?{_UNIT}( .*)?|t \w+"),
)
_EVENT_NAMES = (
    (3, rf"(.* )?({_EVENT}|{_CENSORED})( .*)?|(\w+ ){{0,3}}({_ANY}|vital|f) ?(status|stat|event|ind|flag)"),
    (3, rf"(\w+ ){{0,2}}({_ENDPOINT}|survival)|(status|e) {_ANY}"),
    (2, r"(patient |last )?(status|stat) ?\d?|[ed]\d?|delta|observed|fail(ed|ure)?"),
    (1, "|".join([*SURE_LABELS, r"e \w+"])),
)
# Only a name with one of these can fit, which spares thousands of genes the patterns above.
_TIME_HINT = r"time|mo|mth|day|year|yr|week|wk|dur|surv|fu|f.u|fol|aval|^tt?(?:[\W_]|[\ddeprf]?$)|[ofs]s$|fi$"
_EVENT_HINT = r"eve?n?t|de[acl]|die|mort|re[lc]|prog|ce?ns|liv|surv|stat|^[ed](?:$|[\W\d_])|obs|fail|s$|fi$"
_ALSO_A_GENE = re.compile(r"t\d?|tt|mos?|efs|bcr|tt[fpr]")
_MANY_COLUMNS = 200
_MOST_NEGATIVE = 1 / 3  # with more it is a score, and no time with slips in it
_CALENDAR = ("day", "week", "month", "year")
_ENOUGH = 4  # the two names' points, and the data's
_TWINS = 6  # the least that two names with one stem get
_EVENT_VALUE = re.compile(rf".*\b({_EVENT}|failed|failure|expired|dod)\b.*|yes|y|true|t|d")
_CENSORED_VALUE = re.compile(
    rf".*\b({_CENSORED}|survivor|lost|withdrawn|free|ned|no|not|none|without)\b.*|n|false|f|a|c"
)
_MOST_CODES = 4  # of a column that is guessed to be the event
MOST_EVENT_VALUES = 12  # of one that the user names
_MOST_CANDIDATES = 20  # of each kind
# The Cancer Genome Atlas records the time of those who died in one column, and of the others in another.
_TO_DEATH, _TO_LAST_CONTACT = r"days to death|death days to", r"days to last follow ?up|last contact days to"


class Pair(NamedTuple):
    time: str
    event: str


class FollowUp(NamedTuple):
    """Of every row of a table."""

    times: np.ndarray
    is_event: np.ndarray
    is_known: np.ndarray
    event_value: str
    censored_values: tuple[str, ...]


class _Order(NamedTuple):
    """How often a row of one kind has a shorter time than one of the rest, and how surely."""

    share: float
    z: float

    def is_above(self, share: float) -> bool:
        return self.share >= share and self.z > 3


@lru_cache(8192)
def _points(name: str, patterns: tuple[tuple[int, str], ...]) -> int | None:
    said = words(name)
    return next((points for points, pattern in patterns if re.fullmatch(pattern, said)), None)


def _time_columns(table: Table) -> dict[str, int]:
    """Those whose name allows it, with its points."""
    facts = table.profile
    names = facts.index[facts.distinct > _MOST_CODES]
    found = {}
    for name in names[names.str.contains(_TIME_HINT, case=False)].tolist():
        points = _points(name, _TIME_NAMES)
        if points is None or table.kinds[name] not in ("number", "quantity"):
            continue
        if not _ALSO_A_GENE.fullmatch(words(name)) or _has_twin(table, name):
            found[name] = points
        elif len(facts) < _MANY_COLUMNS:
            found[name] = 1 if points == 3 else points
    return found


def _has_twin(table: Table, time: str) -> bool:
    """Whether some event is named after it, as 'EFS_status' is after 'EFS'."""
    return any(words(time) in words(event).split() for event in _event_columns(table))


def _event_points(table: Table, name: str) -> int:
    values = [words(value) for value in as_category(table.column(name)).categories]
    says_so = any(re.search(rf"\b({_EVENT}|censored)\b", value) for value in values)
    return 3 if says_so else _points(name, _EVENT_NAMES) or 0


def _event_columns(table: Table) -> dict[str, int]:
    """Those that a name or a value marks as an event's, with their points."""
    facts = table.profile
    few = facts.index[facts.distinct.between(1, _MOST_CODES) & (facts.whole | ~facts.number)]
    names = few[few.str.contains(_EVENT_HINT, case=False) | few.str.lower().isin(LABELS)].tolist()[
        : 10 * _MOST_CANDIDATES
    ]
    return {name: points for name in names if (points := _event_points(table, name))}


def _stem(name: str) -> str:
    """What 'os_months' shares with 'OS status', or 't.tdm' with 'e.tdm'."""
    rest = re.sub(
        rf"{_UNIT}\b|(status|stat|events?|{_CENSORED}|flag|ind)\b|\b(t|e|in|to)\b", " ", words(name)
    )
    return " ".join(rest.split())


def _order(times: np.ndarray, is_marked: np.ndarray) -> _Order:
    """Mann and Whitney's test."""
    known = ~np.isnan(times)
    ranks, is_marked = pd.Series(times[known]).rank().to_numpy(), is_marked[known]
    marked, rest = int(is_marked.sum()), int((~is_marked).sum())
    if not marked or not rest:
        return _Order(0.5, 0.0)
    share = 1 - (ranks[is_marked].mean() - (marked + 1) / 2) / rest
    return _Order(share, (share - 0.5) / np.sqrt((marked + rest + 1) / (12 * marked * rest)))


def _event_values(name: str, states: pd.Categorical, times: np.ndarray) -> list[str] | None:
    """The values that mean an event, of which there should be one. None if the values do not tell."""
    values, said = states.categories.tolist(), words(name)
    # "1:DECEASED" goes by its word.
    texts = {value: re.sub(r"^\d+ (?=\D)", "", words(value)) for value in values}
    censored = [v for v in values if texts[v] == "0" or _CENSORED_VALUE.fullmatch(texts[v])]
    is_flag = set(texts.values()) <= {"0", "1", "no", "yes", "n", "y", "false", "true", "f", "t"}
    if is_flag and not any(value.startswith("-") for value in values):
        raised = [value for value in values if value not in censored]
        if not re.search(rf"\b{_CENSORED}\b|survival$", said):
            return raised
        # A column named for censoring marks the events about as often as the censored.
        order = _order(times, states.isin(raised))
        if re.search(r"\bcens(or(ing)?)?\b|survival$", said):
            return censored if order.z < -2 else raised
        return raised if order.is_above(0.65) else censored
    if set(values) == {"1", "2"}:
        return ["1"] if _order(times, states.isin(["1"])).is_above(0.65) else ["2"]
    others = [value for value in values if value not in censored]
    if set(values) <= {"0", "1", "2", "3"} or (censored and all(map(str.isdigit, values))):
        return others
    named = [value for value in others if _EVENT_VALUE.fullmatch(texts[value])]
    if named and not censored and len(values) == 2 and len(named) == 1:
        return named
    return (
        others
        if named or (censored and not others) or re.search(rf"\b{_CENSORED}\b", " ".join(texts.values()))
        else None
    )


def _support(table: Table, pair: Pair, time_points: int, event_points: int) -> float:
    """The points of the two names and of the data."""
    time_stem, event_stem = _stem(pair.time), _stem(pair.event)
    is_twin = bool(time_stem) and time_stem == event_stem
    if not is_twin and all(re.search(rf"\b{_ENDPOINT}\b", stem) for stem in (time_stem, event_stem)):
        return 0
    if is_twin and (time_points == 3 or re.match(r"t\W", pair.time) or "event" in words(pair.event)):
        time_points, event_points = 3, 4
    times, states = (
        table.as_number(pair.time, []),
        merged_spellings(as_category(table.column(pair.event)), pair.event, []),
    )
    events = _event_values(pair.event, states, times)
    if events is None or np.mean(times < 0) > _MOST_NEGATIVE:
        return 0
    if len(states.categories) != 2 and event_points < 2:
        return 0
    is_event, times = states.isin(events), np.where(states.isna(), np.nan, times)
    order = max(_order(times, states.isin([value])) for value in events or [""])
    if time_points < 3:
        # Some events come early. A year or a temperature has no such values.
        if np.isnan(times).all() or np.nanmin(times) > np.nanmedian(times) / 2:
            return 0
        needs_data = words(pair.time) in _CALENDAR or (len(events) > 1 and event_points < 3)
        if needs_data and not order.is_above(0.6):
            return 0
    # A term or an appointment takes a few values, where events come at any time.
    counts = pd.Series(times[is_event]).value_counts()
    is_term = counts.sum() >= 50 and counts.iloc[:5].sum() > counts.sum() / 2
    if is_term or order.z < -3:
        return time_points + event_points - 1
    return time_points + event_points + order.is_above(0.65) + order.is_above(0.8) + order.share / 10


def label_and_event(
    table: Table, roles: "Roles", label: str | None, taken: Collection[str | None]
) -> tuple[str | None, str | Literal[False] | None]:
    """The label and the event column. Under survival the label is the time, whichever of the two was named.

    `label` is the one that `roles` gives, or else the best guess so far. `taken` has other roles.
    """
    event = None if roles.event in (*roles.ignored, roles.label) else roles.event
    if event and roles.label:
        return label, event
    is_wanted = roles.task == "survival" or bool(event)
    # A label that was guessed by its place alone gives way to any pair.
    is_named = roles.label or label == table.hints.get("label") or words(label or "") in LABELS
    pair = _find_pair(table, event or label, taken, is_wanted) if event or label else None
    if pair is None and not event and not roles.label and (is_wanted or not (label and is_named)):
        pair = _find_pair(table, None, taken, is_wanted)
    if pair is None:
        return None if event else label, event
    is_about_classes = roles.threshold is not None or roles.merged or roles.dropped
    if is_wanted or (roles.task == "auto" and event is None and not (is_about_classes or roles.log_label)):
        return pair
    is_about_time = roles.task == "regression" or roles.threshold is not None or roles.log_label
    return roles.label or (pair.time if is_about_time else pair.event), event


def _find_pair(
    table: Table, column: str | None, taken: Collection[str | None], is_wanted: bool
) -> Pair | None:
    """The pair that `column` belongs to, or with None the table's likeliest. No other is among `taken`.

    With `is_wanted`, the user has asked for survival, and much less will do.
    """
    if column is not None and column not in table.profile.index:
        return None
    times = {
        name: points for name, points in _time_columns(table).items() if name == column or name not in taken
    }
    if not times and not is_wanted:
        return None
    events = {
        name: points for name, points in _event_columns(table).items() if name == column or name not in taken
    }
    if column is not None and table.profile.distinct[column] <= _MOST_CODES:
        events[column] = _event_points(table, column)
    elif column is not None and is_wanted and table.kinds[column] in ("number", "quantity"):
        times.setdefault(column, 2)
    support = {
        Pair(time, event): _support(table, Pair(time, event), times[time], events[event])
        for time in _likeliest(times, column)
        for event in _likeliest(events, column)
    }
    candidates = [
        pair
        for pair, points in support.items()
        if column in (None, *pair)
        and points >= (1 if is_wanted else _ENOUGH)
        # Any marker of risk has shorter times, so one without an event's name yields to one that has.
        and (is_wanted or points >= _TWINS or events[pair.event] >= 2 or max(events.values()) < 2)
    ]
    return max(candidates, key=support.__getitem__, default=None)


def _likeliest(points: dict[str, int], column: str | None) -> list[str]:
    return sorted(points, key=lambda name: (name != column, -points[name]))[:_MOST_CANDIDATES]


def may_be_follow_up(name: str) -> bool:
    """Whether a guess could take a column of this name for a time or an event."""
    return _points(name, _TIME_NAMES + _EVENT_NAMES) is not None


def outcome_columns(table: Table, roles: "Roles") -> list[str]:
    """The times and events that are no features, as they are known only later. `roles` is complete."""
    label, times = roles.label, _time_columns(table)
    if label is None or label not in table.profile.index or not (times or roles.event):
        return []
    pair = Pair(label, roles.event) if roles.event else _find_pair(table, label, (), False)
    is_outcome = table.profile.distinct[label] <= _MOST_CODES and _event_points(table, label) > 0
    if pair is None and not is_outcome:
        # Whatever is predicted, a pair whose names leave no doubt tells of what came later.
        pair = _find_pair(table, None, [label], False)
        if pair is None or min(times[pair.time], _event_points(table, pair.event)) < 3:
            return []
    found = [name for name, points in times.items() if points == 3]
    stems = set(map(_stem, found)) - {""}
    events = [name for name, points in _event_columns(table).items() if points == 3]
    plain = rf"(.* )?vital status|{_ANY} ?(status|event)?|(cause of )?(death|died)( (from|of) .*)?"
    found += [name for name in events if _stem(name) in stems or (pair and re.fullmatch(plain, words(name)))]
    return [name for name in dict.fromkeys([*(pair or ()), *found]) if name not in (label, roles.event)]


def read_follow_up(table: Table, roles: "Roles", notes: list[str]) -> FollowUp:
    """The label's times, and the events of `roles.event`. What was guessed goes into `notes`."""
    if not roles.event or roles.label is None:
        raise InputError(
            f"Survival needs a time and an event, and no column looks like the other half of "
            f"{quoted(roles.label)}. Name the time as the label (--label), and the event (--event)."
        )
    if roles.threshold is not None or roles.log_label or roles.merged or roles.dropped:
        raise InputError(
            "A time to an event has no classes to cut, merge or drop, and takes no logarithm. Leave that "
            "setting out, or ask for another task."
        )
    event, times = quoted(roles.event), _times(table, roles.label, notes)
    if table.column(roles.event).nunique() > MOST_EVENT_VALUES:
        raise InputError(
            f"The event column {event} has {table.column(roles.event).nunique():,} different values. It "
            "should have one for the event and one for censoring, with the time as the label."
        )
    states = merged_spellings(as_category(table.column(roles.event)), roles.event, notes)
    value = _event_value(roles, states, times, notes)
    is_event, is_known = states.isin([value]), ~np.isnan(times) & ~states.isna()
    censored = tuple(name for name in states.categories if name != value)
    n_events, n_censored = int((is_event & is_known).sum()), int((~is_event & is_known).sum())
    switch = " To ignore the times, choose classes (--task classification)." * (roles.task == "auto")
    others = f"{listed(censored)} is censored ({n_censored:,})" if censored else "none is censored"
    notes.append(
        f"{quoted(roles.label)} is the time to the event in {event}, so the task is survival: "
        f"{quoted(value)} is the event ({counted(n_events, 'row')}), and {others}.{switch}"
    )
    if unknowns := int((~is_known).sum()):
        notes.append(f"Left out {counted(unknowns, 'row')} with no time or no event status.")
    return FollowUp(times, is_event, is_known, value, censored)


def _times(table: Table, label: str, notes: list[str]) -> np.ndarray:
    name, kind = quoted(label), table.kinds[label]
    times = np.array(table.as_number(label, notes), float)
    if kind == "date" or np.isnan(times).all():
        raise InputError(
            f"The time {name} holds {'dates' if kind == 'date' else 'no numbers'}. Give how long each row "
            "was followed, as a number of days, months or years."
        )
    if re.fullmatch(f"{_TO_DEATH}|{_TO_LAST_CONTACT}", words(label)):
        for other in _time_columns(table):
            if other != label and re.fullmatch(f"{_TO_DEATH}|{_TO_LAST_CONTACT}", words(other)):
                times = np.fmax(times, table.as_number(other, notes))
                notes.append(f"Each row's time is the later of {name} and {quoted(other)}.")
    for is_bad, fault in ((times < 0, "negative"), (np.isinf(times), "infinite")):
        if is_bad.any():
            raise InputError(
                f"The time {name} is {fault} in {counted(int(is_bad.sum()), 'row')}, first in row "
                f"{int(is_bad.argmax()) + 1:,}. Correct those cells, or empty them to leave the rows out."
            )
    return times


def _event_value(roles: "Roles", states: pd.Categorical, times: np.ndarray, notes: list[str]) -> str:
    event, values = quoted(roles.event), states.categories.tolist()
    guessed = _event_values(str(roles.event), states, times)
    if roles.positive is not None:
        named = [value for value in values if spelling(value) == spelling(roles.positive)]
        if not named:
            raise unknown("event value", roles.positive, values)
        if len(values) > 2 and (rivals := [value for value in guessed or () if value != named[0]]):
            notes.append(
                f"Counted {listed(rivals)} in {event} as censored. The risks are then those of a world "
                "without that competing event, and so too high."
            )
        return named[0]
    if guessed is not None and len(guessed) <= 1:
        return guessed[0] if guessed else ""
    if len(values) > 2:
        raise InputError(
            f"The event column {event} has {len(values)} codes, {listed(values)}, so there seem to be "
            "competing risks, which are not modelled. Name the one that is the event (--positive), and the "
            "others count as censored; or choose classes (--task classification)."
        )
    raise InputError(
        f"Which value of {event} is the event, {' or '.join(map(quoted, values))}? Name it (--positive)."
    )

"""A label that is half of a time to an event: what to predict of the two, and which value is the event."""

from dataclasses import replace

from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, one_of, selectbox
from pages.parts.widgets.text import literal
from spsvm_core.tables import Dataset
from spsvm_core.tables.convert import as_category
from spsvm_core.tables.follow_up import MOST_EVENT_VALUES, Pair
from spsvm_core.tables.levels import merged_spellings
from spsvm_core.tables.roles import ABOUT_THE_LABEL, complete_roles
from spsvm_core.wording import quoted

WAYS = {"survival": "Survival", "classification": "Event or not", "regression": "The time"}


def pair_of(state: DataState) -> Pair | None:
    """The label's time and event, even where another task was chosen."""
    roles = replace(replace(state.roles, **ABOUT_THE_LABEL), event=state.roles.event or None)
    found = complete_roles(state.table, roles)
    return Pair(found.label, found.event) if found.label and found.event else None


def show_follow_up(state: DataState, pair: Pair, dataset: Dataset | None) -> None:
    def choose(task: str) -> None:
        label = pair.event if task == "classification" else pair.time
        event = pair.event if task == "survival" else None
        state.change_roles(label=label, **ABOUT_THE_LABEL | {"task": task, "event": event})

    time, event = quoted(pair.time, 24), quoted(pair.event, 24)
    one_of(
        "Predict",
        WAYS,
        help=literal(
            f"Survival: how soon the event comes, from {time} and {event} together. The other two ignore "
            "that some rows were followed too briefly to see it."
        ),
        **bound("data-follow-up", state.task.name, choose),
    )
    column = state.table.column(pair.event)
    if state.task.name != "survival" or column.nunique() > MOST_EVENT_VALUES:
        return
    values = merged_spellings(as_category(column), str(column.name), []).categories.tolist()
    chosen = getattr(dataset and dataset.task, "event_value", None)
    selectbox(
        literal(f"The event in {event}"),
        values,
        placeholder="Choose its value",
        help="Rows with any other value are censored: they had no event while they were followed.",
        **bound("data-event-value", chosen, lambda value: state.change_roles(positive=value)),
    )

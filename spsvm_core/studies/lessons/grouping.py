"""Groups help when the useful features share them, and hurt when those are scattered."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.groups import GroupSet
from spsvm_core.selection.model import ModelSettings
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    BUDGET_TERMS,
    SLACK_FORMULA,
    SVM_TERMS,
    Knob,
    Lesson,
    Mode,
    Setting,
    budget_formula,
    fitter,
    mistakes,
    numbered,
    shifted_classes,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import percent

N_GROUPS, GROUP_SIZE, BUDGET = 16, 10, 2
N_FEATURES, N_USEFUL = N_GROUPS * GROUP_SIZE, BUDGET * GROUP_SIZE
N_TRAIN, N_UNSEEN, SHIFT = 80, 2000, 0.3
SPREAD = Knob("spread", (2, 3, 4, 5, 7, 10, 16), start=2)
MODEL = ModelSettings(norm=2, C=10.0, C_prime=10.0, refine=False)


@dataclass(frozen=True, eq=False)
class GroupingFit:
    columns: np.ndarray
    error: float

    @property
    def found(self) -> int:
        return int((self.columns < N_USEFUL).sum())


def sample(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The useful features come first."""
    shifts = SHIFT * (np.arange(N_FEATURES) < N_USEFUL)
    X, y = shifted_classes(np.random.default_rng(seed), N_TRAIN + N_UNSEEN, shifts)
    return standardised(X, N_TRAIN), y


def groups_at(spread: float) -> np.ndarray:
    """Each feature's group, with the useful ones dealt out over the first `spread` groups."""
    useful = np.arange(N_USEFUL) % int(spread)
    room = GROUP_SIZE - np.bincount(useful, minlength=N_GROUPS)
    return np.concatenate([useful, np.repeat(np.arange(N_GROUPS), room)])


def solve(seed: int) -> tuple[GroupingFit, list[GroupingFit]]:
    """Without groups, and with those of each step. All may use the same number of features."""
    X, y = sample(seed)

    def fit(budget: int, group_of: np.ndarray | None = None) -> GroupingFit:
        found = fitter(X[:N_TRAIN], y[:N_TRAIN], MODEL, group_of).at_count(budget)
        return GroupingFit(found.columns, float(mistakes(found.predictor, X[N_TRAIN:], y[N_TRAIN:]).mean()))

    return fit(N_USEFUL), [fit(BUDGET, groups_at(spread)) for spread in SPREAD.values]


def _picture(title: str, fits: list[GroupingFit]) -> Cell:
    places = []
    for spread in SPREAD.values:
        rank = np.argsort(np.argsort(groups_at(spread), kind="stable"))
        places.append(np.column_stack([rank % GROUP_SIZE, rank // GROUP_SIZE]))
    chosen = [own[fit.columns] for own, fit in zip(places, fits, strict=True)]
    # A closed outline round each selected feature's place, and a gap after it.
    outline = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]]) * [0.46, 0.43]
    boxes = [(own[:, None] + outline).reshape(-1, 2) for own in chosen]
    x_axis = drawing.named_ticks([""] * GROUP_SIZE, title=f"{GROUP_SIZE} features in each group")
    y_axis = {"range": [N_GROUPS - 0.4, -0.6], "title": "Group", "zeroline": False}
    y_axis |= {"tickvals": list(range(N_GROUPS)), "ticktext": [str(n + 1) for n in range(N_GROUPS)]}
    layers = [
        drawing.shapes("line", boxes, colour=style.SELECTED, size=1.5, fill=0.35),
        drawing.shapes(
            "points", [own[:N_USEFUL] for own in places], size=4.5, symbol="diamond", name="Useful"
        ),
        drawing.shapes("points", [own[N_USEFUL:] for own in places], colour=style.GREY, size=2, name="Noise"),
        Layer("bars", colour=style.SELECTED, hollow=True, fill=0.35, name="Selected"),
    ]
    help = "Each mark is a feature, and each line a group. The slider regroups them; the data stay the same."
    return Cell([Chart(title, drawing.axes(x_axis, y_axis), layers, help)], columns=4)


def _takeaway(spread: float, grouped: GroupingFit, alone: GroupingFit) -> str:
    figures = (
        f"With the {N_USEFUL} useful features in {spread} groups, selecting by group finds {grouped.found} "
        f"and errs on {percent(grouped.error)}; one by one finds {alone.found} and errs on "
        f"{percent(alone.error)}."
    )
    if abs(grouped.error - alone.error) < 0.02:
        return f"Groups make little difference here. {figures}"
    if grouped.error < alone.error:
        return f"Groups help: weak features pool their evidence. {figures}"
    if spread == BUDGET:  # the useful groups hold no noise
        return f"Groups lose on this sample, though they match the signal. {figures}"
    return f"Groups hurt: each useful feature drags noise in with it. {figures}"


def view(setting: Setting) -> View:
    alone, grouped = solve(setting.seed)
    both = {"By group": grouped, "One by one": [alone] * len(grouped)}
    measured = f"The share of {N_UNSEEN:,} unseen rows that the retrained model gets wrong."
    trails = [
        drawing.Trail("By group", [fit.error for fit in grouped], style.SELECTED),
        drawing.Trail("One by one", [alone.error] * len(grouped), style.REFERENCE, "6 4", "square"),
    ]
    curves = drawing.trail_chart(
        "Error on unseen rows", SPREAD, "Groups with a useful feature", trails, measured, drawing.PERCENT_AXIS
    )
    return drawing.lesson_view(
        "How many groups the useful features are spread over",
        [f"Useful features spread over {spread} groups" for spread in SPREAD.values],
        [
            Readout(
                f"{name.lower().replace(' ', '-')}-error",
                f"Error {name.lower()}",
                drawing.percents(fit.error for fit in fits),
                [f"finds {fit.found} of {N_USEFUL} useful" for fit in fits],
                measured,
            )
            for name, fits in both.items()
        ],
        [
            _picture(f"By group: a budget of {BUDGET} groups", both["By group"]),
            _picture(f"One by one: a budget of {N_USEFUL} features", both["One by one"]),
            Cell([curves], columns=4),
        ],
        [_takeaway(spread, fit, alone) for spread, fit in zip(SPREAD.values, grouped, strict=True)],
    )


def carry_over(setting: Setting, spread: float) -> tuple[Table, Analysis]:
    X, y = sample(setting.seed)
    names = numbered("useful ", N_USEFUL) + numbered("noise ", N_FEATURES - N_USEFUL)
    members = {
        name: np.array(names)[groups_at(spread) == group].tolist()
        for group, name in enumerate(numbered("group ", N_GROUPS))
    }
    table = simulated_table("Weak features in groups", X[:N_TRAIN], y[:N_TRAIN], names)
    return table, Analysis(label="label", model=MODEL, groups=GroupSet.from_mapping(members), keep=BUDGET)


LESSON = Lesson(
    "Groups",
    "When do groups help?",
    {"": Mode(SPREAD, "Scatter the useful features over more groups. Does selecting by group still win?")},
    view,
    carry_over,
    [budget_formula(), r"\sum_{i \in g} |w_i| \le \varepsilon + \gamma_g", SLACK_FORMULA],
    {
        "g": "A group. Its weights are added up, so it is selected or dropped whole.",
        **SVM_TERMS,
        **BUDGET_TERMS,
    },
    f"Of {N_FEATURES} simulated features, {N_USEFUL} are each slightly useful. Both models learn from the "
    f"same {N_TRAIN} rows, may use {N_USEFUL} features, and are retrained on what they select.",
)

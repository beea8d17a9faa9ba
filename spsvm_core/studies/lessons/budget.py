"""What ν does to the weights, beside a fixed ε and beside the other ν, of scikit-learn's NuSVC."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.svm import NuSVC

from spsvm_core.analysis.settings import Analysis
from spsvm_core.selection.cut_off import Selection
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
    numbered,
    shifted_classes,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import counted, percent

SHIFTS = (0.8, 0.7, 0.6, 0.5, 0.45, 0.4, 0.3, 0.25, 0.2, 0.1)
N_ROWS, N_FEATURES = 200, len(SHIFTS)
MODEL = ModelSettings(norm=2, C=20.0, C_prime=15.0, fill=False, refine=False)
BUDGET = Knob("keep", tuple(range(1, N_FEATURES + 1)), start=N_FEATURES)
LEVEL = Knob("epsilon", (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8), start=0)
OTHER_NU = Knob("nu", (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), start=0.9)
_PLACES = np.arange(N_FEATURES)


def sample(seed: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = shifted_classes(np.random.default_rng(seed), N_ROWS, SHIFTS)
    return standardised(X), y


def at_budgets(seed: int) -> list[Selection]:
    path = fitter(*sample(seed), MODEL)
    return [path.at_count(budget).selection for budget in BUDGET.values]


def at_levels(seed: int) -> list[Selection]:
    path = fitter(*sample(seed), MODEL)
    return [path.at_level(epsilon).selection for epsilon in LEVEL.values]


def other_nu_models(seed: int) -> list[NuSVC]:
    return [NuSVC(nu=nu, kernel="linear").fit(*sample(seed)) for nu in OTHER_NU.values]


def _unpressed(seed: int) -> np.ndarray:
    return fitter(*sample(seed), replace(MODEL, C_prime=0.0)).at_count(N_FEATURES).selection.sizes


def _epsilon_text(step: Selection) -> str:
    """One that has been lifted at all must not read as 0."""
    return f"{step.epsilon:.1g}" if 0 < step.epsilon < 0.01 else f"{step.epsilon:.2f}"


def _weights_chart(layers: list[Layer], top: float, help: str) -> Cell:
    x_axis = drawing.named_ticks(numbered("x", N_FEATURES), range=[-0.6, N_FEATURES + 0.2])
    figure = drawing.axes(x_axis, {"range": [0, 1.12 * top]})
    return Cell([Chart("Weight of each feature", figure, layers, help)], columns=8)


def _pressed_weights(steps: list[Selection], unpressed: np.ndarray) -> Cell:
    def bars(name: str, masks: list[np.ndarray], colour: str, size: float, **look: Any) -> Layer:
        heights = [step.sizes[mask] for step, mask in zip(steps, masks, strict=True)]
        return Layer(
            "bars", [_PLACES[m] for m in masks], heights, colour, size, upright=True, name=name, **look
        )

    levels = [step.epsilon for step in steps]
    layers = [
        bars("Above ε: selected", [s.above for s in steps], style.SELECTED, 0.7),
        bars("On ε: tied", [s.tied for s in steps], style.TIED, 0.66, hollow=True, fill=0.3),
        bars("Below ε: dropped", [~s.above & ~s.tied for s in steps], style.DROPPED, 0.25),
        Layer("points", [_PLACES], [unpressed], size=4, hollow=True, symbol="diamond", name="Plain SVM"),
        Layer("hline", y=levels, dash="6 4", text=[f"ε = {_epsilon_text(step)}" for step in steps]),
    ]
    return _weights_chart(
        layers,
        max(unpressed.max(), *(max(step.sizes.max(), step.epsilon) for step in steps)),
        "The size of each weight before pruning. The diamonds show where it would be with no penalty on it.",
    )


def _standing(steps: list[Selection]) -> list[Readout]:
    above, tied = (np.array([getattr(s, name).sum() for s in steps]) for name in ("above", "tied"))
    return [
        Readout("above", "Selected", [*map(str, above)], ["above ε"], "Weights that exceed the cut-off."),
        Readout("tied", "Tied", [*map(str, tied)], ["exactly on ε"], "Weights that lie on the cut-off."),
        Readout("below", "Dropped", [*map(str, N_FEATURES - above - tied)], ["below ε, or 0"], "The rest."),
    ]


def _budget_takeaway(budget: float, step: Selection) -> str:
    above, tied = int(step.above.sum()), int(step.tied.sum())
    if above == N_FEATURES:
        return f"The budget has room for every weight, so ε rests at 0 and all {N_FEATURES} are selected."
    if step.epsilon == 0:
        return (
            f"The penalty has shrunk {counted(N_FEATURES - above, 'weight')} to nothing. A budget of "
            f"{budget} has room for the other {above}, so ε rests at 0."
        )
    lifted = f"A budget of {budget} lifts ε to {_epsilon_text(step)}"
    if above == budget:
        return (
            f"{lifted}, and is spent in full: {counted(above, 'weight')} above ε. The model found ε itself."
        )
    return (
        f"ν is a ceiling, not a count. {lifted}, yet {counted(above, 'weight')} "
        f"{'is' if above == 1 else 'are'} above it: {tied} lie exactly on ε, and a tie is not "
        "selected. Explore can fill the budget with them."
    )


def _budget_view(seed: int) -> View:
    steps = at_budgets(seed)
    allowed = Layer("line", [_PLACES], [BUDGET.values], style.REFERENCE, 1.5, "2 4", name="Budget")
    counts = drawing.Trail("Selected", [step.above.sum() for step in steps], style.SELECTED)
    chart = drawing.trail_chart(
        "Features selected",
        BUDGET,
        "Budget",
        [counts],
        "The count never passes the budget, and lags it where weights tie.",
        {"range": [-0.4, N_FEATURES + 0.6]},
        [allowed],
    )
    return drawing.lesson_view(
        "Budget ν: the most features that the model may use",
        [f"ν = {budget / N_FEATURES:.2f}: at most {budget} of {N_FEATURES}" for budget in BUDGET.values],
        _standing(steps),
        [_pressed_weights(steps, _unpressed(seed)), Cell([chart], columns=4)],
        [*map(_budget_takeaway, BUDGET.values, steps)],
    )


def _level_view(seed: int) -> View:
    steps = at_levels(seed)
    counts = drawing.Trail("Selected", [step.above.sum() for step in steps], style.SELECTED)
    chart = drawing.trail_chart(
        "Features selected", LEVEL, "Cut-off ε", [counts], "With ε fixed there is no budget to compare with."
    )
    return drawing.lesson_view(
        "ε: the fixed cut-off",
        [f"Cut-off ε = {epsilon:.2f}" for epsilon in LEVEL.values],
        _standing(steps),
        [_pressed_weights(steps, _unpressed(seed)), Cell([chart], columns=4)],
        [
            f"SP-SVM takes ε as given: {step.epsilon:.2f} leaves {counted(int(step.above.sum()), 'weight')} "
            f"above it and {step.tied.sum()} on it. You learn the count only after solving, as ε is in the "
            "units of the weights. With ν you ask for the count."
            for step in steps
        ],
    )


def _other_nu_view(seed: int) -> View:
    models = other_nu_models(seed)
    sizes = [np.abs(model.coef_[0]) for model in models]
    used, shares = [np.count_nonzero(own) for own in sizes], [len(m.support_) / N_ROWS for m in models]
    support_help = "The share of the training rows that lie on or inside the margin."
    floor = Layer("line", [range(len(models))], [OTHER_NU.values], style.REFERENCE, 1.5, "2 4", name="ν")
    chart = drawing.trail_chart(
        "Share of the rows",
        OTHER_NU,
        "NuSVC's ν",
        [drawing.Trail("Support vectors", shares, "currentColor", symbol="square")],
        support_help,
        drawing.PERCENT_AXIS,
        [floor],
    )
    bars = Layer("bars", [_PLACES], sizes, style.SELECTED, upright=True, name="In use")
    return drawing.lesson_view(
        "The ν of scikit-learn's NuSVC",
        [f"NuSVC's ν = {nu:.2f}" for nu in OTHER_NU.values],
        [
            Readout(
                "used", "Features in use", [*map(str, used)], [f"of {N_FEATURES}"], "Weights other than 0."
            ),
            Readout(
                "support", "Support vectors", drawing.percents(shares), [f"of {N_ROWS} rows"], support_help
            ),
        ],
        [_weights_chart([bars], np.max(sizes), "NuSVC has no cut-off."), Cell([chart], columns=4)],
        [
            (
                ""
                if nu == OTHER_NU.start
                else "The same letter, another job: this ν counts rows, not features. "
            )
            + f"At ν = {nu:.2f}, {percent(share)} of the rows are support vectors, "
            f"and {count} of {N_FEATURES} features keep a weight."
            for nu, share, count in zip(OTHER_NU.values, shares, used, strict=True)
        ],
    )


def view(setting: Setting) -> View:
    return {"budget": _budget_view, "fixed": _level_view, "nusvc": _other_nu_view}[setting.mode](setting.seed)


def carry_over(setting: Setting, value: float) -> tuple[Table, Analysis]:
    table = simulated_table("Features of falling strength", *sample(setting.seed), numbered("x", N_FEATURES))
    return table, Analysis(label="label", model=MODEL, keep=int(value) if setting.mode == "budget" else None)


LESSON = Lesson(
    "What ν does",
    "What does ν do to the weights?",
    {
        "budget": Mode(BUDGET, "Lower the budget step by step. Is it always spent in full?", "Budget ν"),
        "fixed": Mode(
            LEVEL, "Set the cut-off yourself. Can you guess which ε leaves half the features?", "Fixed ε"
        ),
        "nusvc": Mode(
            OTHER_NU, "scikit-learn's NuSVC has a ν too. Does lowering it drop features?", "NuSVC's ν"
        ),
    },
    view,
    carry_over,
    [
        budget_formula(),
        r"|w_i| \le \varepsilon + \gamma_i, \qquad \gamma_i, \varepsilon \ge 0",
        SLACK_FORMULA,
    ],
    SVM_TERMS | BUDGET_TERMS,
    "Raising ε costs ν, and saves 1/G for each weight above it, so ε rises until at most νG are left. With ε "
    "fixed (SP-SVM) the ν term goes. NuSVC plays the same trick on the rows' slacks, not on the weights. "
    f"The data are {N_ROWS} simulated rows of {N_FEATURES} features, from strong to weak.",
    "What the slider sets",
    "Budget ν is ν-SP-SVM. Fixed ε is SP-SVM. NuSVC is scikit-learn's model, which selects no features.",
)

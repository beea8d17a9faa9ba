"""Two near-identical features: the 2-norm shares the weight, and the 1-norm usually picks one."""

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.estimators.standard import L1SVC, L2SVC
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
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table

LIKENESS = Knob("correlation", (0, 0.5, 0.8, 0.9, 0.99, 0.999), start=0)
N_SAMPLES, N_ROWS, N_NOISE, COST, BUDGET = 10, 60, 4, 5.0, 1
MODEL = ModelSettings(norm=1, C=COST, C_prime=2.0, refit=False, refine=False)
TITLES = ("2-norm SVM", "1-norm SVM", "1-norm ν-SP-SVM")
_NO_SHARE = 1e-4


def sample(seed: int, number: int, correlation: float) -> tuple[np.ndarray, np.ndarray]:
    """The first two columns are the twins: equally telling, with this correlation within each class."""
    rng, y = np.random.default_rng([seed, number]), np.arange(N_ROWS) % 2
    X, common = rng.standard_normal((N_ROWS, 2 + N_NOISE)), rng.standard_normal((N_ROWS, 1))
    X[:, :2] = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * X[:, :2] + (2 * y - 1)[:, None]
    return standardised(X), y


def _twin_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    coefs = (
        L2SVC(COST).fit(X, y).coef_,
        L1SVC(COST).fit(X, y).coef_,
        fitter(X, y, MODEL).at_count(BUDGET).full_coef,
    )
    return np.abs([coef[0, :2] for coef in coefs])


def solve(seed: int, correlation: float) -> np.ndarray:
    """The sizes of the weights, by model, sample and twin."""
    return np.stack([_twin_weights(*sample(seed, n, correlation)) for n in range(N_SAMPLES)], axis=1)


def uses_both(sizes: np.ndarray) -> np.ndarray:
    return sizes.min(axis=-1) > _NO_SHARE * sizes.sum(axis=-1)


def _butterfly(title: str, sizes: np.ndarray, reach: float) -> Cell:
    rows = np.arange(N_SAMPLES)
    both = uses_both(sizes)

    def bars(name: str, masks: np.ndarray, colour: str, size: float) -> Layer:
        lengths = [(own[mask] * [-1, 1]).ravel() for own, mask in zip(sizes, masks, strict=True)]
        return Layer("bars", lengths, [rows[mask].repeat(2) for mask in masks], colour, size, name=name)

    x_axis = {"range": [-reach, reach], "tickvals": [-1, 0, 1], "ticktext": ["1", "0", "1"]}
    y_axis = drawing.named_ticks([str(row + 1) for row in rows], range=[N_SAMPLES - 0.4, -0.6])
    chart = Chart(
        title,
        drawing.axes({**x_axis, "title": "← twin 1   twin 2 →"}, y_axis),
        [
            bars("Both", both, style.SELECTED, 0.72),
            bars("One alone", ~both, "currentColor", 0.4),
            Layer("vline", [0], size=1.5),
        ],
        "Each row is a fresh sample. Its bar shows the weight of the first twin to the left, and of the "
        "second to the right, before any pruning.",
    )
    return Cell([chart], columns=3)


def _takeaway(two_norm: int, one_norm: int, budgeted: int) -> str:
    if one_norm > N_SAMPLES / 2:
        return (
            f"While each twin adds something of its own, both are worth a weight: the 2-norm uses both in "
            f"{two_norm} of {N_SAMPLES} samples, and the 1-norm in {one_norm}."
        )
    return (
        f"The 1-norm drops a twin in {N_SAMPLES - one_norm} of {N_SAMPLES} samples, and chance picks which: "
        f"dropped does not mean useless. The 2-norm shares the weight in {two_norm}, and the 1-norm "
        f"ν-SP-SVM in {budgeted}, as ν < 1 presses on the largest weight."
    )


def view(setting: Setting) -> View:
    sizes = np.stack([solve(setting.seed, value) for value in LIKENESS.values], axis=1)
    shared = uses_both(sizes).sum(axis=-1)
    firsts = [sample(setting.seed, 0, value) for value in LIKENESS.values]
    picture = Chart(
        "The first sample",
        drawing.plane(2.7, 2.7, "Twin 1", "Twin 2"),
        drawing.class_layers([X[:, :2] for X, _ in firsts], firsts[0][1], ("Class A", "Class B"), 4),
        "The two twins, standardised. Each tells the classes apart equally well.",
    )
    counts = "The samples in which both twins get a weight."
    return drawing.lesson_view(
        "The correlation of the twins within each class",
        [f"Correlation of the twins: {value:g}" for value in LIKENESS.values],
        [
            Readout(
                f"shared-{i}", title, [f"{n} of {N_SAMPLES}" for n in shared[i]], ["use both twins"], counts
            )
            for i, title in enumerate(TITLES)
        ],
        [
            Cell([picture], columns=3),
            *(_butterfly(title, own, 1.05 * sizes.max()) for title, own in zip(TITLES, sizes, strict=True)),
        ],
        [_takeaway(*step) for step in shared.T],
    )


def carry_over(setting: Setting, correlation: float) -> tuple[Table, Analysis]:
    names = ["twin 1", "twin 2", *numbered("noise ", N_NOISE)]
    table = simulated_table("Twin features", *sample(setting.seed, 0, correlation), names)
    return table, Analysis(label="label", model=MODEL, keep=BUDGET, refit=True)


LESSON = Lesson(
    "Two norms",
    "Who gets the weight when two features agree?",
    {
        "": Mode(
            LIKENESS, "Make two useful features nearly the same. Which model will drop one, and which one?"
        )
    },
    view,
    carry_over,
    [
        r"\text{2-norm: } \Omega = \sum_i w_i^2 \qquad \text{1-norm: } \Omega = \sum_i |w_i|",
        budget_formula(r"\Omega"),
        SLACK_FORMULA,
    ],
    {
        r"\Omega": "The price of the weights. Splitting a weight evenly between twins halves its 2-norm "
        "price, and leaves its 1-norm price as it was.",
        **SVM_TERMS,
        **BUDGET_TERMS,
    },
    f"The two standard SVMs (L2SVC and L1SVC) have no C′ term. Each of the {N_SAMPLES} samples is {N_ROWS} "
    f"simulated rows of the twins and {N_NOISE} noise columns. ν-SP-SVM has a budget of {BUDGET}, so it "
    "pays extra for its largest weight alone, and splitting halves that.",
)

"""A list of ten, tested place by place, shrinks to the three features that are real."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.analysis.fitting import fit_path, settle
from spsvm_core.analysis.settings import Analysis
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.places import CLEAR_ODDS, PathPlaces
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    Knob,
    Lesson,
    Mode,
    Setting,
    mistakes,
    numbered,
    shifted_classes,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import counted, percent

N_ROWS, N_NEW, N_GENES, BUDGET = 300, 2000, 500, 10
SHIFTS = (0.65, 0.6, 0.6)  # of the real genes' means, in each class's direction
TESTED = Knob("tested", tuple(range(BUDGET + 1)), start=0)
MODEL = ModelSettings(effects="straight")
NAMES = numbered("g", N_GENES)


@dataclass(frozen=True, eq=False)
class Study:
    """The listed genes, the weakest last. The errors are for each number of places tested."""

    genes: np.ndarray
    weights: np.ndarray
    is_clear: np.ndarray
    is_real: np.ndarray
    training_error: np.ndarray
    new_error: np.ndarray


def sample(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The training rows and then the new ones, their classes, and the real genes."""
    random, shifts = np.random.default_rng(seed), np.zeros(N_GENES)
    real = random.choice(N_GENES, len(SHIFTS), replace=False)
    shifts[real] = SHIFTS
    return *shifted_classes(random, N_ROWS + N_NEW, shifts), real


def _is_tested(count: float, listed: int) -> np.ndarray:
    return np.arange(listed) >= listed - count


def solve(seed: int) -> Study:
    raw, y, real = sample(seed)
    X = standardised(raw, N_ROWS)
    design = DesignMatrix(X[:N_ROWS], y[:N_ROWS], {name: [gene] for gene, name in enumerate(NAMES)})
    model = settle(MODEL, design)
    *_, step = fit_path(model, design, range(1, BUDGET + 1))
    clear = [place.member for place in PathPlaces(design, model).of(step) or ()]
    sizes = np.abs(step.predictor.coef[0])
    order = np.argsort(-sizes)
    genes = step.predictor.columns[order]
    is_clear, retrainer, errors = np.isin(genes, clear), Retrainer(design.X, design.y), []
    for count in TESTED.values:
        rule = retrainer.fit(np.sort(genes[is_clear | ~_is_tested(count, len(genes))]))[0]
        errors.append([part.mean() for part in np.split(mistakes(rule, X, y), [N_ROWS])])
    return Study(genes, sizes[order], is_clear, np.isin(genes, real), *np.transpose(errors))


def _takeaway(study: Study, count: int) -> str:
    training, new = percent(study.training_error[count]), percent(study.new_error[count])
    if not count:
        return (
            f"Asked for {BUDGET} genes, the search gives {len(study.genes)}, and each of them helps to fit "
            f"these rows: {training} are wrong. Of new rows, {new} are."
        )
    if count < len(study.genes):
        place = len(study.genes) - count
        verdict = (
            "stays: it helps far more than the luckiest of so many genes would"
            if study.is_clear[place]
            else f"goes: the luckiest of {N_GENES} useless genes could help as much"
        )
        return f"{NAMES[study.genes[place]]} {verdict}. The error is {training} here, and {new} on new rows."
    clear, real = int(study.is_clear.sum()), int((study.is_clear & study.is_real).sum())
    truth = f"{counted(clear, 'gene is', 'genes are')} clear, with {real} of the {len(SHIFTS)} real ones."
    if clear == real == len(SHIFTS):
        truth = f"The {clear} genes that are left are the {real} real ones."
    return f"{truth} The error on new rows went from {percent(study.new_error[0])} to {new}."


def _list_chart(study: Study, tested: list[np.ndarray]) -> Chart:
    places, reach = np.arange(len(study.genes)), 1.15 * study.weights.max()

    def bars(name: str, masks: list[np.ndarray], colour: str) -> Layer:
        lengths = [study.weights[mask] for mask in masks]
        return Layer("bars", lengths, [places[mask] for mask in masks], colour, 0.65, name=name)

    gone = [places[mask & ~study.is_clear] for mask in tested]
    # The truth shows only once every place is tested.
    real = [places[study.is_real & mask.all()] for mask in tested]
    return Chart(
        f"The list of {BUDGET}",
        drawing.axes(
            {"range": [0, reach], "title": "Size of the weight"},
            drawing.named_ticks([NAMES[gene] for gene in study.genes], range=[len(places) - 0.4, -0.6]),
        ),
        [
            bars("Not yet tested", [~mask for mask in tested], style.GREY),
            bars("Clear", [mask & study.is_clear for mask in tested], style.SELECTED),
            Layer(
                "points",
                [np.full(len(own), 0.02 * reach) for own in gone],
                gone,
                style.GREY,
                4,
                hollow=True,
                name="Could be chance",
            ),
            Layer(
                "points",
                [study.weights[own] + 0.05 * reach for own in real],
                real,
                style.GREEN,
                6,
                symbol="diamond",
                name="Real",
            ),
        ],
        "Each bar is a gene's weight in the model of the whole list. The lightest is tested first.",
    )


def view(setting: Setting) -> View:
    study = solve(setting.seed)
    tested = [_is_tested(count, len(study.genes)) for count in TESTED.values]
    errors = drawing.trail_chart(
        "Error of the genes that are left",
        TESTED,
        "Places tested",
        [
            drawing.Trail("New rows", study.new_error, style.RETRAINED),
            drawing.Trail("Training rows", study.training_error, style.PRUNED, "6 4", "diamond"),
        ],
        "A standard SVM is trained again on the genes that are left.",
        drawing.PERCENT_AXIS,
    )
    return drawing.lesson_view(
        "How many places on the list are tested",
        [f"{count} of {BUDGET} places tested" for count in TESTED.values],
        [
            Readout(
                "left",
                "Genes left",
                [str(np.count_nonzero(study.is_clear | ~mask)) for mask in tested],
                [f"of {N_GENES} measured"],
                "Those that are clear, or not yet tested.",
            ),
            Readout(
                "new-error",
                "Error",
                drawing.percents(study.new_error),
                ["on new rows"],
                f"The share of {N_NEW:,} further rows that the genes left get wrong.",
            ),
        ],
        [Cell([_list_chart(study, tested)], columns=7), Cell([errors], columns=5)],
        [_takeaway(study, count) for count in range(BUDGET + 1)],
    )


def carry_over(setting: Setting, _: float) -> tuple[Table, Analysis]:
    X, y, _real = sample(setting.seed)
    table = simulated_table("Three real genes", X[:N_ROWS], y[:N_ROWS], NAMES)
    return table, Analysis(label="label", model=MODEL, keep=BUDGET)


LESSON = Lesson(
    "Which are real?",
    "How many names on a list of ten are real?",
    {"": Mode(TESTED, "Test the list from its weakest gene up. How many will be left, and at what cost?")},
    view,
    carry_over,
    [rf"\frac{{1}}{{G}} \sum_g B_g > {CLEAR_ODDS}"],
    {
        "B_g": "The Bayes factor: how many times likelier the labels are with gene g in this place than with "
        "nothing in it.",
        "G": "The number of genes that were searched. Averaging over them all allows for the luckiest.",
        str(CLEAR_ODDS): "The odds from which a place is clear, as on Explore.",
    },
    f"Of {N_GENES} simulated genes in {N_ROWS} rows, {len(SHIFTS)} differ between the classes. The list is "
    "the one that Explore gives, with straight effects. A place is tested given the rest of the list, so "
    "clear means associated, and not a cause.",
)

"""A numeric label: finding the few taps of a channel that carry an echo."""

from typing import NamedTuple

import numpy as np

from spsvm_core.analysis.fitting import fit_path
from spsvm_core.analysis.settings import Analysis
from spsvm_core.examples.channel import GAINS, fir_channel, impulse_response
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    BUDGET_TERMS,
    Knob,
    Lesson,
    Mode,
    Setting,
    budget_formula,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.tasks.regression import Regression
from spsvm_core.tasks.targets import TUBE
from spsvm_core.wording import counted

N_TAPS, N_ROWS, N_NEW, NOISE = 48, 70, 2000, 0.3
BUDGET = Knob("taps", (1, 2, 3, 4, 5, 6, 8, 12, 20, 32, N_TAPS), start=N_TAPS)
MODEL = ModelSettings(norm=1, C=10.0, C_prime=1.0, effects="straight", class_weight="none")


class Fits(NamedTuple):
    gains: np.ndarray  # (budgets, taps)
    training_error: np.ndarray
    new_error: np.ndarray


def solve(seed: int) -> Fits:
    channel = fir_channel(N_ROWS + N_NEW, N_TAPS, NOISE, seed)
    raw, y = channel.X.to_numpy(), channel.y
    X = standardised(raw, N_ROWS)
    taps = {name: [tap] for tap, name in enumerate(channel.X)}
    design = DesignMatrix(X[:N_ROWS], y[:N_ROWS], taps, task=Regression())
    gains, squares = np.zeros((len(BUDGET.values), N_TAPS)), []
    for own, step in zip(gains, fit_path(MODEL, design, BUDGET.values), strict=True):
        own[step.predictor.columns] = step.predictor.coef[0]
        squares.append((step.predictor.scores(X)[:, 0] - y) ** 2)
    errors = (np.sqrt(part.mean(axis=1)) for part in np.hsplit(np.array(squares), [N_ROWS]))
    return Fits(gains / raw[:N_ROWS].std(axis=0), *errors)


def _takeaway(found: int, spurious: int, error: float, lowest: float) -> str:
    if missed := len(GAINS) - found:
        return (
            f"{counted(missed, 'echo is', 'echoes are')} still missing, and what is missed counts "
            f"as error: the RMSE on new samples is {error:.2f}, where the noise alone gives {NOISE:.2f}."
        )
    if not spurious:
        return (
            f"These are exactly the {len(GAINS)} echoes. The RMSE on new samples, {error:.2f}, is close to "
            f"the noise's {NOISE:.2f}, which no filter can beat."
        )
    return (
        f"Every echo is found, with {counted(spurious, 'tap')} more that can only fit the noise. The "
        f"training RMSE keeps falling, but on new samples it is {error:.2f}, against {lowest:.2f} at best."
    )


def view(setting: Setting) -> View:
    fits, response = solve(setting.seed), impulse_response(N_TAPS, setting.seed)
    taps, is_echo, is_used = np.arange(N_TAPS), response != 0, fits.gains != 0
    found, spurious = (is_used & is_echo).sum(axis=1), (is_used & ~is_echo).sum(axis=1)

    def bars(name: str, masks: np.ndarray, colour: str) -> Layer:
        heights = [own[mask] for own, mask in zip(fits.gains, masks, strict=True)]
        return Layer("bars", [taps[mask] for mask in masks], heights, colour, 0.7, upright=True, name=name)

    reach = 1.1 * max(np.abs(fits.gains).max(), *GAINS)
    picture = Chart(
        "The filter's taps",
        drawing.axes(
            {"range": [-1, N_TAPS], "title": "Delay, in samples", "showgrid": False, "zeroline": False},
            {"range": [-reach, reach], "title": "Gain"},
        ),
        [
            bars("Echo found", is_used & is_echo, style.SELECTED),
            bars("No echo there", is_used & ~is_echo, style.VERMILION),
            Layer("points", [taps[is_echo]], [response[is_echo]], size=6, hollow=True, name="True echo"),
        ],
        "Each bar is the weight that the model gives to the input of that many samples ago.",
    )
    errors = drawing.trail_chart(
        "RMSE",
        BUDGET,
        "Taps allowed",
        [
            drawing.Trail("New samples", fits.new_error, style.RETRAINED),
            drawing.Trail("Training samples", fits.training_error, style.PRUNED, "6 4", "diamond"),
        ],
        "The root mean squared error of the predicted output.",
        under=[Layer("hline", y=[NOISE], colour=style.REFERENCE, size=1.5, dash="2 3", text=["Noise"])],
    )
    new_errors = [f"{error:.2f}" for error in fits.new_error]
    return drawing.lesson_view(
        "The budget, in taps",
        [f"At most {budget} of {N_TAPS} taps" for budget in BUDGET.values],
        [
            Readout(
                "echoes", "Echoes found", list(map(str, found)), [f"of {len(GAINS)}"], "True taps in use."
            ),
            Readout(
                "spurious", "False taps", list(map(str, spurious)), ["with no echo"], "Their true gain is 0."
            ),
            Readout("new-rmse", "RMSE", new_errors, ["on new samples"], "The typical miss of the output."),
        ],
        [Cell([picture], columns=7), Cell([errors], columns=5)],
        [
            _takeaway(*step, fits.new_error.min())
            for step in zip(found, spurious, fits.new_error, strict=True)
        ],
    )


def carry_over(setting: Setting, budget: float) -> tuple[Table, Analysis]:
    channel = fir_channel(N_ROWS + N_NEW, N_TAPS, NOISE, setting.seed)
    table = Table.from_frame(channel.X.assign(output=channel.y).head(N_ROWS), "Echoes (simulated)")
    return table, Analysis(label="output", model=MODEL, keep=int(budget))


LESSON = Lesson(
    "Echoes",
    "Which delays of a channel carry an echo?",
    {
        "": Mode(
            BUDGET, "Allow the filter fewer and fewer taps. Will it predict new samples worse, or better?"
        )
    },
    view,
    carry_over,
    [
        r"y_l = \sum_k h_k\, s_{l-k} + \text{noise}",
        budget_formula(r"\lVert w \rVert_1"),
        r"\lvert y_l - w \cdot x_l - b \rvert \le \delta + \xi_l, \qquad \xi_l \ge 0",
    ],
    {
        "s, y_l": "The signal that is sent, and what is received at time l: a number to predict.",
        "h_k": "The channel's true gain at a delay of k samples. Most are 0.",
        "x_l, w, b": "The latest samples of the signal, the model's estimate of h, and its offset.",
        r"\delta, \xi_l": f"The tube, {TUBE:g} of the output's deviation, and the miss beyond it.",
        "C": "The price of a miss, shared among the N training samples.",
        **BUDGET_TERMS,
    },
    f"A simulated channel has {len(GAINS)} echoes among {N_TAPS} delays, and noise of deviation {NOISE:g}. "
    f"ν-SP-SVR proposes the taps from {N_ROWS} samples, swaps refine the list, and a ridge regression sets "
    f"the gains. The error is measured on {N_NEW:,} later samples.",
)

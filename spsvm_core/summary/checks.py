"""The sections of the checks that can be asked for: shuffles, resamples and fewer rows."""

import numpy as np

from spsvm_core.analysis.checks.learning_curve import LearningCurve
from spsvm_core.analysis.checks.permutations import PermutationTest
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.summary.blocks import Block, Plots, Section, Text
from spsvm_core.summary.charts.checks import learning_figure, permutation_figure, stability_figure
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.stability import Stability
from spsvm_core.wording import counted

STEADY_FROM = 0.8


def permutation_section(test: PermutationTest, measure: Measure) -> Section:
    """Needs the real labels' result and at least one shuffle."""
    reading = "Chance is an unlikely cause." if test.p_value <= 0.05 else "Chance could be the cause."
    if test.p_value > 0.05 and not test.as_good:
        reading = "That is too few shuffles to tell."
    sentence = (
        f"Permutation test: p = {test.p_value:.2g}. Of {counted(len(test.shuffled), 'label shuffle')}, "
        f"{test.as_good or 'none'} did as well as the real labels. {reading}"
    )
    blocks: list[Block] = [Text(sentence), Plots({"permutations": permutation_figure(test, measure)}, 1)]
    return Section("permutations", "Could it be chance?", blocks, {"p_value": test.p_value})


def stability_section(stability: Stability, exploration: Exploration, index: int) -> Section:
    """How often the list at one step came back. Needs at least one resample."""
    setup, selected = exploration.setup, exploration.points[index].step.selected
    shares = stability.frequencies(index)
    steady = int(np.count_nonzero(shares[selected] >= STEADY_FROM))
    text = (
        f"{steady:,} of the {counted(len(selected), setup.noun)} came back in at least {STEADY_FROM:.0%} of "
        f"{counted(stability.resamples, 'resample')}."
    )
    if steady < len(selected):
        text += " Another study might well not find the rest, so publish each with its share."
    if (agreement := stability.agreement(index)) is not None:
        text += (
            f" The lists' agreement is {agreement:.2f}, where 1 is identical. Resamples share rows, so pure "
            f"noise can reach about {stability.by_chance(index):.2f}."
        )
    figure = stability_figure(stability, setup, index, selected.tolist())
    data = {"selection_frequencies": dict(sorted((setup.group_names[g], float(shares[g])) for g in selected))}
    blocks: list[Block] = [Text(text), Plots({"stability": figure}, 1)]
    return Section("stability", "Would another study select the same?", blocks, data)


def learning_section(curve: LearningCurve, exploration: Exploration, index: int, measure: Measure) -> Section:
    """Whether more rows would help the model at step `index`."""
    points = curve.points(exploration, index, measure)
    figures = Plots({"learning-curve": learning_figure(points, measure)}, 1)
    return Section(
        "learning", "Would more samples help?", [Text(learning_sentence(points, measure)), figures]
    )


def learning_sentence(points: np.ndarray, measure: Measure) -> str:
    """From the last size against the one nearest half of it."""
    rows, errors, spreads = points
    half = int(np.argmin(np.abs(rows[:-1] - rows[-1] / 2)))
    fall, noise = errors[half] - errors[-1], float(np.hypot(spreads[half], spreads[-1]))
    figures = (
        f"The {measure.name} is {measure.text(errors[half])} when trained on {rows[half]:,.0f} rows, and "
        f"{measure.text(errors[-1])} on {rows[-1]:,.0f}."
    )
    if fall > noise:
        return f"More rows would probably help. {figures}"
    return (
        f"There is no clear sign that more rows would improve the {measure.name}. {figures} "
        "They would still narrow its interval and steady the selection."
    )

"""What a paper needs of the model itself: each feature's effect, and the equation."""

import numpy as np

from spsvm_core.analysis.result import Result
from spsvm_core.summary.blocks import Block, Code, Heading, Section, Table, Text
from spsvm_core.summary.estimates import signed
from spsvm_core.wording import capitalised, figure_of

MOST_EFFECTS = 100
MOST_LINES = 1000


def equation_section(result: Result) -> Section | None:
    """None for a kernel, and for a model of no feature."""
    effects, title = result.effects, result.rule.effect_title
    if effects.empty:
        return None
    shown = effects.head(MOST_EFFECTS)
    ends = zip(shown["low"], shown["high"], strict=True)
    columns = {
        "Feature": shown["feature"].mask(shown["feature"].duplicated(), "").tolist(),
        "Change": shown["change"].tolist(),
        **({"Class": shown["class"].tolist()} if "class" in shown else {}),
        capitalised(title): [signed(figure_of(value)) for value in shown[title]],
        "95% interval": [
            "" if np.isnan(low) else signed(f"{figure_of(low)} to {figure_of(high)}") for low, high in ends
        ],
    }
    figures = range(len(columns) - 2, len(columns))
    if shown["note"].any():
        columns["Note"] = shown["note"].tolist()
    about = (
        f"Each {title} is the model's own, with the other features held fixed, and is shrunk so as to hold "
        "for new rows. Clear and always-kept features have an interval, which also holds an unshrunk fit's. "
        "No interval holds for a feature that chance may have picked."
    )
    if not result.assessment.equation.slope:
        about = f"The list told nothing of unseen rows, so the model gives every row one score. {about}"
    if len(shown) < len(effects):
        about += f" These are the first {MOST_EFFECTS} rows of effects.csv."
    blocks: list[Block] = [
        Text(about, "caption"),
        Table.of(columns, numeric=figures),
        Heading("The equation"),
    ]
    if (equation := result.equation).count("\n") < MOST_LINES:
        blocks.append(Code(equation))
    else:
        blocks.append(Text("It is too long to print here. The tables and the model file hold it."))
    return Section("equation", f"{capitalised(title)}s", blocks)

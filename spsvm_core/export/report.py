"""The report: one HTML file with everything that it needs inside it."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from spsvm_core.analysis.result import Result
from spsvm_core.documents import REPORT
from spsvm_core.examples import EXAMPLES
from spsvm_core.export.files import write_whole
from spsvm_core.export.project import example_key
from spsvm_core.export.script import script_bytes
from spsvm_core.export.tables import selected_table
from spsvm_core.plots.live import PLOTLY_JS, View, live_css, live_js
from spsvm_core.plots.path_view import path_view
from spsvm_core.text import verdict
from spsvm_core.text.methods_paragraph import methods_text, versions
from spsvm_core.text.notes import result_notes
from spsvm_core.text.slider import position_text
from spsvm_core.wording import counted, percent

MOST_ROWS = 1000


@cache
def _template() -> Template:
    loader = FileSystemLoader(Path(__file__).parent / "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html")


def result_view(result: Result, panels: bool = True) -> View:
    """The live view of a result's whole path, for any method."""
    exploration, example = result.exploration, EXAMPLES.get(example_key(result.table) or "")
    measure = exploration.setup.measure(result.analysis.choice)
    view = path_view(exploration, measure, example.true_features if example else None)
    return view if panels else replace(view, panels=(), sentences=())


def summary_line(result: Result) -> str:
    setup, assessment = result.exploration.setup, result.assessment
    position = position_text(setup, result.index)
    error = percent(assessment.reported.error(assessment.measure).value)
    return (
        f"{len(result.selected):,} of {counted(len(setup.group_names), setup.noun)} selected by "
        f"{setup.method.title} at {position}, with a {verdict.figure_name(assessment)} of {error}"
        f"{' (an optimistic figure)' if assessment.basis == 'flattered' else ''}."
    )


def _cell(title: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, str):
        return value
    return f"{value:.0%}" if title.startswith("share") else f"{value:.4g}".replace("-", "−")


def _shown_table(result: Result) -> dict[str, Any]:
    table = selected_table(result).drop(columns="feature").rename(columns={"term": "feature"})
    if not result.exploration.setup.is_grouped and not result.exploration.setup.layout.always_keep:
        table = table.drop(columns="group", errors="ignore")
    return {
        "header": [(title[0].upper() + title[1:], kind.kind == "f") for title, kind in table.dtypes.items()],
        "rows": [list(map(_cell, table.columns, row)) for row in table.head(MOST_ROWS).to_numpy()],
        "left_out": max(len(table) - MOST_ROWS, 0),
    }


def _assessment(result: Result) -> dict[str, Any]:
    assessment, test = result.assessment, result.permutation_test
    sentences = [verdict.kept_sentence(assessment), test and verdict.permutation_sentence(test)]
    return {
        "headline": verdict.headline(assessment),
        "is_fair": assessment.basis != "flattered",
        "sentences": [verdict.explanation(assessment), *filter(None, sentences)],
        "cautions": verdict.cautions(assessment),
    }


def report_bytes(result: Result, more_notes: tuple[str, ...] = ()) -> bytes:
    result = result.with_whole_path()
    setup, view = result.exploration.setup, result_view(result)
    view = replace(view, slider=replace(view.slider, marks={"● Reported": result.index, **view.slider.marks}))
    example = EXAMPLES.get(example_key(result.table) or "")
    paragraph, references = methods_text(result)
    shown_elsewhere = {*result.dataset.warnings, *verdict.cautions(result.assessment)}
    html = _template().render(
        format=REPORT.name,
        title=result.table.name,
        date=datetime.now(UTC).date().isoformat(),
        summary=summary_line(result),
        warnings=result.dataset.warnings,
        assessment=_assessment(result),
        noun=setup.noun,
        positive=setup.classes[1] if len(setup.classes) == 2 else None,
        selected=_shown_table(result),
        paragraph=paragraph,
        references=references,
        notes=[note for note in (*result_notes(result), *more_notes) if note not in shown_elsewhere],
        credit=example.credit if example else None,
        checksum=result.table.fingerprint,
        seed=result.analysis.seed,
        versions=versions(),
        script=script_bytes(result).decode(),
        # The template's `tojson` escapes <, > and &, so no name can end the script that holds it.
        content={"view": view.to_plain(), "index": result.index},
        plotly_js=PLOTLY_JS.read_text(encoding="utf-8"),
        live_js=live_js(),
        live_css=live_css(),
    )
    return html.encode()


def save_report(result: Result, path: str | Path) -> None:
    """Write what `run` returned as one HTML file that needs no network, solving the rest of the path."""
    write_whole({path: report_bytes(result)})

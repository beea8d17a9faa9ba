"""The report: one HTML file with everything that it needs inside it."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from spsvm_core.analysis.features import features_at
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import Setup
from spsvm_core.documents import REPORT
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.examples.catalogue import Example
from spsvm_core.files import report_sections as sections
from spsvm_core.files.files import write_whole
from spsvm_core.files.project import example_key
from spsvm_core.files.script import script_bytes
from spsvm_core.groups.money import amount
from spsvm_core.render.answer_view import answer_view
from spsvm_core.render.path_view import path_view
from spsvm_core.render.scripts import PLOTLY_JS, live_css, live_js, still_js
from spsvm_core.summary import verdict
from spsvm_core.summary.answer import table_facts
from spsvm_core.summary.charts.live import View, plain
from spsvm_core.summary.charts.style import still_config
from spsvm_core.summary.methods_paragraph import methods_text, versions
from spsvm_core.summary.notes import result_notes
from spsvm_core.summary.slider import position_text
from spsvm_core.wording import counted

NOTEBOOK_HEIGHT = 680  # pixels, until the frame has measured itself


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _example(result: Result) -> Example | None:
    return EXAMPLES.get(example_key(result.table) or "")


def result_views(result: Result) -> tuple[View, View]:
    """The Answer and the Method view of a result's whole path, for any method."""
    exploration, example = result.exploration, _example(result)
    measure = exploration.setup.measure(result.analysis.choice)
    truth = example.true_features if example else None
    return answer_view(exploration, measure, result.dataset.ids, truth), path_view(
        exploration, measure, truth
    )


def summary_line(result: Result) -> str:
    setup, assessment = result.exploration.setup, result.assessment
    how = f"selected by {setup.method.title} at {position_text(setup, result.index)}"
    how += " and refined" * setup.method.refines(setup.model)
    how = "in your own panel" if setup.model.panel else how
    cost = "" if result.price is None else f", costing {amount(result.price)}"
    error = assessment.measure.text(assessment.reported.error(assessment.measure).value)
    return (
        f"{len(result.selected):,} of {counted(len(setup.group_names), setup.noun)} {how}{cost}, "
        f"with a {verdict.figure_name(assessment)} of {error}"
        f"{' (an optimistic figure)' if assessment.basis == 'flattered' else ''}."
    )


def _page(template: str, result: Result, view: View, content: dict[str, Any], **values: Any) -> str:
    view = replace(view, slider=replace(view.slider, marks={"● Reported": result.index, **view.slider.marks}))
    return (
        _templates()
        .get_template(template)
        .render(
            title=result.table.name,
            # The template's `tojson` escapes <, > and &, so no name can end the script that holds it.
            content={"view": view.to_plain(), "index": result.index, **content},
            plotly_js=PLOTLY_JS.read_text(encoding="utf-8"),
            live_js=live_js() + still_js(),
            live_css=live_css(),
            **values,
        )
    )


def notebook_html(result: Result) -> str:
    """The live Answer view, in a frame that keeps its styles and scripts from the notebook's."""
    page = escape(_page("page.html", result, result_views(result)[0], {}))
    look = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return f'<iframe title="The selected features" style="{look}" srcdoc="{page}"></iframe>'


def report_bytes(
    result: Result,
    more_notes: tuple[str, ...] = (),
    comparison: Leaderboard | None = None,
    looks: int | None = None,
) -> bytes:
    """`looks` is how many models have been tried on the test rows, where that is known."""
    result = result.with_whole_path()
    setup, example, figures = result.exploration.setup, _example(result), sections.Figures()
    answer, method = result_views(result)
    method = replace(method, readouts=(), slider=replace(method.slider, test_id="method-slider"))
    features = features_at(result.dataset, result.exploration, result.index)
    pictures = sections.features_section(features, figures) if features.shown else {}
    parts = {
        "error": sections.error_section(result, looks),
        "classes": sections.classes_section(result, figures),
        "residuals": sections.residuals_section(result, figures),
        "probabilities": sections.probabilities_section(result, figures),
        "weights": sections.weights_section(result),
        "features": pictures,
        "stability": sections.stability_section(result, figures),
        "samples": sections.samples_section(result, features),
        "learning": sections.learning_section(result, figures),
        "comparison": sections.comparison_section(comparison, figures),
    }
    pair = {"figure": pictures.get("pair"), "axes": pictures.get("axes")}
    content = {
        "method": method.to_plain(),
        **plain({"figures": figures, "pair": pair, "config": still_config()}),
    }
    paragraph, references = methods_text(result)
    design = result.dataset.design
    shown_elsewhere = {
        *result.dataset.warnings,
        *verdict.cautions(result.assessment),
        *(p.text for p in design),
    }
    html = _page(
        "report.html",
        result,
        answer,
        content,
        format=REPORT.name,
        facts=" · ".join(table_facts(setup, result.analysis.roles)),
        date=datetime.now(UTC).date().isoformat(),
        summary=summary_line(result),
        warnings=result.dataset.plain_warnings,
        design=design,
        noun=setup.noun,
        paragraph=paragraph,
        references=references,
        notes=[note for note in (*result_notes(result), *more_notes) if note not in shown_elsewhere],
        credit=example.credit if example else None,
        checksum=result.table.fingerprint,
        seed=result.analysis.seed,
        versions=versions(),
        script=script_bytes(result).decode(),
        **parts,
    )
    return html.encode()


def _is_on_the_same_rows(one: Setup, other: Setup) -> bool:
    return np.array_equal(one.y, other.y) and np.array_equal(one.train, other.train)


def save_report(result: Result, path: str | Path, *, comparison: Leaderboard | None = None) -> None:
    """Write what `run` returned as one HTML file that needs no network, solving the rest of the path.

    With what `compare` returned for the same table, it shows that too.
    """
    if comparison is not None and not _is_on_the_same_rows(comparison.fits.setup, result.exploration.setup):
        raise InputError(
            "The comparison is of other rows than the result. Run both on the same table and roles."
        )
    write_whole({path: report_bytes(result, comparison=comparison)})

"""Papers: the stored results of the papers' experiments, beside the published figures."""

from html import escape

import streamlit as st

from pages.parts.papers.state import PapersState
from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound_field, radio, titled
from pages.parts.widgets.text import literal, page_heading
from pages.parts.workspace import links
from pages.parts.workspace.session import current
from spsvm_core.studies.reproduction import figures, report
from spsvm_core.studies.reproduction.agreement import Agreement
from spsvm_core.studies.reproduction.claims import claims
from spsvm_core.studies.reproduction.results import stored_results
from spsvm_core.studies.reproduction.running import EXPERIMENTS

CHART_HEIGHT = 330


def _show_table(found: Agreement) -> None:
    header, *rows = report.table(found)
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "".join(
        f'<tr class="{"ours" if row[0] else "published"}"><td>{"</td><td>".join(map(escape, row))}</td></tr>'
        for row in rows
    )
    st.html(f'<div class="paper-table"><table><thead><tr>{head}</tr></thead>{body}</table></div>')
    st.caption(literal(f"{report.legend(found)} {report.certification(found)}"))


def _show_path(found: Agreement) -> None:
    titles = {case.key: case.title for case in found.cases}
    methods = [method for method in found.methods if found.budgets(found.cases[0].key, method)]
    left, right = st.columns(2)
    case = left.selectbox("Data", **titled(titles), help="A row of the table.")
    method = right.selectbox(
        "Method", methods, format_func=found.methods.__getitem__, help="C and C′ are tuned for each budget."
    )
    pair = figures.path_figures(found, case, method)
    for column, figure, name in zip(st.columns(2), pair, ("error", "selected"), strict=True):
        with column:
            chart(figure, name, height=CHART_HEIGHT)


state = PapersState.of(current())
state.update(**links.read_link({"experiment": links.among(EXPERIMENTS)}))
experiment = EXPERIMENTS[state.experiment]
links.write_link({"experiment": experiment.name})
found = Agreement(experiment, stored_results(experiment.name))

with st.sidebar:
    radio(
        "Experiment",
        list(EXPERIMENTS),
        format_func=lambda name: EXPERIMENTS[name].title,
        help="The first five are from the paper on ν-SP-SVM, and the last three from that on the radius.",
        **bound_field("experiment", state, "experiment"),
    )
source = f"{experiment.result} of {experiment.paper} · stored results, not computed now"
st.html(page_heading(experiment.title, source))
st.space("small")
verdicts = [
    f"{':material/check: **Holds.**' if claim.holds else ':material/close: **Does not hold.**'} "
    + literal(f"{claim.text}: {claim.evidence}.")
    for claim in claims(found)
]
st.info("  \n".join(filter(None, [literal(report.headline(found)), *verdicts])))

names = ["Table", "Figure", *["Along ν"] * experiment.extras.path, "How it was run"]
tabs = dict(zip(names, st.tabs(names), strict=True))
with tabs["Table"]:
    _show_table(found)
    st.caption(literal(experiment.protocol))
with tabs["Figure"]:
    figure = figures.agreement_figure(found) if experiment.cases else figures.radius_figure(found)
    chart(figure, experiment.name, height=CHART_HEIGHT + 80)
if experiment.extras.path:
    with tabs["Along ν"]:
        _show_path(found)
with tabs["How it was run"]:
    st.markdown(literal(report.method_text(found)))
    st.markdown("Run it yourself in a terminal. It says where to get any data set that is not bundled.")
    needs_data = any(case.files for case in experiment.cases)
    st.code(f"spsvm reproduce {experiment.name}{' --data FOLDER' * needs_data}", language=None)

"""Every method on the same folds: the verdict, and three views of what lies behind it."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from pages.parts.compare.state import (
    SLOT,
    CompareState,
    comparison_of,
    comparison_plan,
    is_started,
    leaderboard_of,
    start,
    ticked_methods,
)
from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound, selectbox
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.looks import Looks, digest
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.comparison import (
    ComparisonFits,
    common_analysis,
    is_adoptable,
    model_named,
    titles,
)
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.selection.model import ModelSettings
from spsvm_core.summary import comparison as words
from spsvm_core.summary.charts import comparison as charts
from spsvm_core.validation.significance import TEST_TITLES
from spsvm_core.wording import counted

_COLUMN_HELP = {
    "Error": "Cross-validated, ± one standard error.",
    "Balanced error": "Cross-validated with every class counting the same, ± one standard error.",
    "RMSE": "Cross-validated, in the label's units, ± one standard error.",
    "MAE": "Cross-validated, in the label's units, ± one standard error.",
    "Held out": "On the test rows. Choosing a method by this column would flatter it.",
    "Features": "How many it selects, on average over the folds.",
    "Groups": "How many it selects, on average over the folds.",
    "Score": "From each other method: 1 for a significant win, 0 for a significant loss, and else ½.",
    "Time": "Processor time to fit the method at every size, on one fold.",
}


def show_comparison(workspace: Workspace, view: Callable[[Workspace, Leaderboard], None]) -> None:
    dataset = workspace.dataset()
    if not (names := ticked_methods(workspace)):
        st.info("No method is ticked. Choose some under “Methods” in the sidebar.")
        return
    if not is_started(workspace) or comparison_of(workspace).methods is None:
        jobs.abandon(SLOT)
        st.write(
            f"Would another way of choosing columns do better? This runs {counted(len(names), 'method')} "
            f"on the same folds: {', '.join(titles()[name] for name in names)}. Tick others in the sidebar."
        )
        st.button("Run the comparison", type="primary", on_click=start, args=(workspace,))
        return

    def draw(so_far: ComparisonFits, finished: bool) -> None:
        leaderboard = leaderboard_of(workspace, so_far)
        verdict, body = st.container(), st.container()
        if so_far.waiting:
            verdict.info(f"Not finished yet: {', '.join(titles()[name] for name in so_far.waiting)}.")
        elif leaderboard.rows:
            headline, detail = words.verdict(leaderboard)
            verdict.info(f"**{literal(headline)}** {literal(detail)}")
        else:
            verdict.info("None of these methods can run on this table. Tick others in the sidebar.")
        with body:
            if leaderboard.rows:
                view(workspace, leaderboard)
        if view is not show_errors and (note := words.picking_note(leaderboard)):
            st.caption(literal(note.replace("marked *", "marked * under “Errors”")))
        for note in (*words.skip_notes(leaderboard), *words.remarks(leaderboard), *dataset.plain_warnings):
            st.caption(literal(note))

    jobs.follow(SLOT, comparison_plan(workspace), draw, floating=True)


def show_errors(workspace: Workspace, leaderboard: Leaderboard) -> None:
    left, right = st.columns([1, 1])
    with left:
        chart(charts.error_figure(leaderboard), "errors", height=470)
        st.caption("A large marker is the point in the table. Click a name to hide its line.")
    with right:
        table = pd.DataFrame(
            words.table(leaderboard) | {"Method": [*map(leaderboard.marked_title, leaderboard.rows)]}
        )
        looks, shared = (
            Looks.of(workspace),
            workspace.analysis.of_path().replace(model=ModelSettings()).to_json(),
        )
        tried = [digest(f"{shared}{row.run.contender.model}{row.position}") for row in leaderboard.rows]
        if is_hidden := "Held out" in table and not set(tried) <= set(looks.models):
            del table["Held out"]
        st.dataframe(
            table,
            hide_index=True,
            height="content",
            row_height=30,
            column_config={name: st.column_config.Column(help=_COLUMN_HELP.get(name)) for name in table},
        )
        if note := words.picking_note(leaderboard):
            st.caption(literal(note))
        if is_hidden:
            about = "The report says how many models were tried on them."
            st.button("Score these on the test rows", help=about, on_click=looks.add, args=(tried,))
        if note := words.current_note(leaderboard, CompareState.of(workspace).own_budget):
            st.caption(literal(note))
        _offer_adoption(workspace, leaderboard)


def _offer_adoption(workspace: Workspace, leaderboard: Leaderboard) -> None:
    state, rows = CompareState.of(workspace), {row.name: row for row in leaderboard.rows}

    def adopt(name: str) -> None:
        row, ours = rows[name], common_analysis(workspace.analysis).model
        model = model_named(name, ours, leaderboard.fits.setup.model.norm)
        position = row.run.contender.axis.settings_at(row.position)
        # It was chosen for its place in this table, which the honest error has to know.
        workspace.remember()
        workspace.update(
            model=model,
            chosen_by="eye",
            tune="off",
            tuned=False,
            picked_from=len(leaderboard.rows),
            **position,
        )
        state.own_budget = row.run.contender.axis.limit(row.position)
        state.adopted = row.title

    selectbox(
        "Go on with a method",
        list(filter(is_adoptable, rows)),
        format_func=titles().__getitem__,
        placeholder="Choose one from the table",
        help="Makes it the current model, for validating and exporting.",
        **bound("compare-adopt", None, adopt),
    )
    if yardsticks := [row.title for row in leaderboard.rows if not is_adoptable(row.name)]:
        st.caption(
            f"{' and '.join(yardsticks)} is only a yardstick, and cannot be chosen: it has no equation to "
            "save or explain. If it wins clearly, the columns act together in ways that a formula misses."
        )
    if title := state.adopted:
        state.adopted = None
        st.toast(literal(f"The current model is now {title}."), icon=":material/check:")


def show_selections(workspace: Workspace, leaderboard: Leaderboard) -> None:
    rows, noun = charts.selecting_rows(leaderboard), leaderboard.fits.setup.noun
    if not rows:
        st.write(f"No method makes a selection of {noun}s here. Try a small budget, in the sidebar.")
        return
    left, right = st.columns(2)
    with left:
        st.subheader(
            "Who selects what",
            anchor=False,
            help="Each method at the size in the table, fitted to all the training rows.",
        )
        chart(charts.selection_figure(rows), "selections")
        if (total := len({name for row in rows for name in row.selected})) > charts.MOST_NAMES:
            st.caption(f"The {charts.MOST_NAMES} {noun}s that most methods select, of {total:,}.")
    with right:
        st.subheader("Overlap, %", anchor=False, help="What both select, as a share of what either selects.")
        chart(charts.overlap_figure(rows), "overlap")
        if len(rows) < len(leaderboard.rows):
            st.caption(f"Methods that keep every {noun}, none, or more than the budget are left out.")


def show_significance(workspace: Workspace, leaderboard: Leaderboard) -> None:
    chart(charts.significance_figure(leaderboard), "significance")
    st.caption(
        f"Each row against each column, by the {TEST_TITLES[leaderboard.comparison.test]} at the 5% level. "
        "Where neither wins, the cell shows p. With this many pairs, a lone win may itself be chance."
    )

"""Trading radius against margin: a radius model's controls, and its path beside the plain SVM."""

import streamlit as st

from pages.parts.radius import state as limits
from pages.parts.radius.geometry import OWN_SLOT, WAITING, show_seed
from pages.parts.radius.state import RadiusState, change, control
from pages.parts.radius.table import choose_pair
from pages.parts.widgets.controls import bound, number_input, one_of, selectbox, titled
from pages.parts.widgets.live import live_view
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs, links
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Choice
from spsvm_core.examples import EXAMPLES
from spsvm_core.render.radius.trade import trade_view
from spsvm_core.selection.radius.kernels import KERNELS, MAX_KERNEL_ROWS
from spsvm_core.selection.registry import method_named
from spsvm_core.studies.radius import plan_trial, set_up_trial
from spsvm_core.summary.verdict import uncertified_note

# Rows on which a path still arrives while one watches.
_USUAL_SAMPLE, _KERNEL_SAMPLE = 1000, 200
_ABOUT = {
    "r-svm-plus-mu": "R-SVM⁺μ shares a weight μ among the columns, drops those that get none, and pays λ "
    "for the size of the ball around the reweighted rows.",
    "r-svm-plus": "R-SVM⁺ is an SVM that also pays λ for the size of the ball around the rows, stretched by "
    "its own weights. It keeps every column.",
    "r-svm": "R-SVM is the older model, which takes the box around the rows for their ball. It has no λ, "
    "so the slider moves C, the cost of a training error.",
}


def _show_advanced(workspace: Workspace, usual_sample: int) -> None:
    settings = RadiusState.of(workspace)
    if settings.model != "r-svm":
        about = "The cost of a training error. A larger C fits the rows more closely."
        number_input(
            "Error penalty C", *limits.COSTS, step=1.0, format="%g", help=about, **control(workspace, "cost")
        )
        one_of(
            "Radius",
            {"pairwise": "Pairwise", "exact": "Exact"},
            help="Pairwise is the paper's: the farthest two rows stand in for the ball. Exact is the ball.",
            **control(workspace, "radius"),
        )
        st.slider(
            "Rows allowed outside",
            0.0,
            limits.MOST_OUTLIERS,
            format="percent",
            disabled=settings.radius != "exact",
            help="A soft ball leaves out at most this share of the rows, so that a few outliers do not set "
            "its size. It needs the exact radius.",
            **control(workspace, "outliers"),
        )
        if settings.kernel == "poly":
            about = "Of the polynomial kernel (γ x·z + 1)."
            number_input("Degree", *limits.DEGREES, help=about, **control(workspace, "degree"))
        if settings.kernel in ("poly", "rbf"):
            number_input(
                "Kernel γ",
                *limits.GAMMAS,
                optional=True,
                step=0.1,
                format="%g",
                placeholder="auto",
                help="A larger γ lets the boundary bend more. Empty is 1 over the columns' total variance.",
                **control(workspace, "gamma"),
            )
    number_input(
        "Most rows",
        *limits.SAMPLES,
        optional=True,
        step=100,
        placeholder=f"{usual_sample}",
        help=f"A larger table is sampled, for speed. A kernel takes {MAX_KERNEL_ROWS:,} rows at most.",
        **control(workspace, "sample"),
    )
    show_seed(workspace, "Shuffles the rows into other folds.")


def _show_controls(workspace: Workspace, usual_sample: int) -> tuple[str, str] | None:
    settings = RadiusState.of(workspace)
    titles = {name: method_named(name).title for name in limits.MODELS}
    selectbox(
        "Model", **titled(titles), help="\n\n".join(_ABOUT.values()), **control(workspace, "model", at=None)
    )
    kernel = "none" if settings.model == "r-svm" else settings.kernel or "none"
    selectbox(
        "Kernel",
        ["none", *KERNELS],
        format_func=lambda name: KERNELS.get(name, "None"),
        disabled=settings.model == "r-svm",
        help="Describes each row by its likeness to every training row, so that the boundary can bend. "
        "R-SVM has no kernel form.",
        **bound(
            "radius-kernel", kernel, lambda name: change(workspace, kernel=name if name in KERNELS else None)
        ),
    )
    about = "Fits the model to two columns alone, so that its boundary can be drawn."
    st.toggle("Two columns only", help=about, **control(workspace, "two_columns"))
    pair_place = st.container()
    with st.expander("Advanced"):
        _show_advanced(workspace, usual_sample)
    with pair_place:
        return choose_pair(workspace) if settings.two_columns else None


def show_trade(workspace: Workspace) -> None:
    model = RadiusState.of(workspace).as_model(workspace.analysis.model.class_weight)
    usual_sample = _KERNEL_SAMPLE if model.kernel else _USUAL_SAMPLE
    with st.sidebar:
        pair = _show_controls(workspace, usual_sample)
    analysis, most_rows = (
        workspace.analysis.replace(model=model),
        RadiusState.of(workspace).sample or usual_sample,
    )
    study = workspace.memo(
        "radius study",
        lambda: set_up_trial(workspace.dataset(), analysis, pair, most_rows),
        (analysis.of_path(), pair, most_rows),
        shared=True,
    )
    n_rows, all_rows = len(study.setup.train), int((~workspace.dataset().is_test).sum())
    sampled = f"On a sample of {n_rows:,} of the {all_rows:,} rows (see Advanced). " * (n_rows < all_rows)
    truth = None if workspace.example is None else EXAMPLES[workspace.example].true_features
    ids = study.dataset.ids[study.setup.train].tolist()

    def show(results: tuple[Exploration, Exploration], finished: bool) -> None:
        links.write(workspace, RadiusState)
        path, plain = results
        if not path.points:
            st.caption(WAITING)
            return
        choice = Choice(at=RadiusState.of(workspace).at, rule="min", measure=analysis.choice.measure)
        index, grid = path.index_of(choice), path.setup.grid
        live_view(
            trade_view(path, plain, path.setup.measure(choice), study.plane, truth, sampled, ids),
            key="trade-view",
            index=index,
            on_move=lambda step: change(workspace, at=float(grid[step])),
        )
        if note := uncertified_note(path.gaps):
            st.warning(literal(note), icon=":material/warning:")
        if st.button(
            "Make this the current model",
            disabled=not finished or pair is not None or (bool(model.kernel) and all_rows > MAX_KERNEL_ROWS),
            help="Validate and Export then use it, on all the training rows, in place of Explore's model. "
            f"It must be on all the columns and, with a kernel, on at most {MAX_KERNEL_ROWS:,} rows.",
        ):
            workspace.remember()
            workspace.update(model=model, at=float(grid[index]))
            st.toast(f"{path.setup.method.title} is now the current model.", icon=":material/check:")

    jobs.follow(OWN_SLOT, plan_trial(study), show, floating=True)
    st.caption(_ABOUT[model.method])

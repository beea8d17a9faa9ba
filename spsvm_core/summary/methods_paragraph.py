"""The methods paragraph, written from what was run."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd

from spsvm_core import __version__
from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.tuning import is_searched, search_space
from spsvm_core.groups.layout import standing
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.selection.retraining import COST_PER_ROW
from spsvm_core.summary import hindsight, refinement, spending, verdict
from spsvm_core.summary.decision import goal_clause
from spsvm_core.summary.estimates import FIGURE_NAMES, estimate_text, interval_text, value_text
from spsvm_core.summary.numeric import INTERVAL, label_summary
from spsvm_core.tables.normalising import WAYS
from spsvm_core.tables.roles import complete_roles
from spsvm_core.tasks.targets import TUBE
from spsvm_core.wording import counted, listed, quoted

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn")
_SOLVERS = ("qpsolvers", "proxsuite", "daqp", "piqp", "highspy", "clarabel")
_SCALINGS = {
    "standard": "standardised to mean 0 and variance 1",
    "robust": "centred on their medians and scaled by their interquartile ranges",
    "none": "not scaled",
}
_KERNELS = {
    "linear": "linear kernel",
    "poly": "polynomial kernel of degree {degree} (γ = {gamma:.3g})",
    "rbf": "Gaussian kernel (γ = {gamma:.3g})",
}
_SPARSE_SCALINGS = {
    "standard": "scaled to variance 1 without centring",
    "robust": "scaled by their largest absolute values, without centring",
    "none": "not scaled",
}


def versions() -> dict[str, str]:
    found = {"SP-SVM Explorer": __version__, "Python": platform.python_version()}
    for name in (*_PACKAGES, *_SOLVERS):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def methods_text(result: Result) -> tuple[str, list[str]]:
    """The paragraph, and the references that its numbers in brackets stand for."""
    used = versions()
    sentences = [
        *_data(result),
        *_preprocessing(result),
        *_groups(result),
        *_model(result),
        *_validation(result),
        *_outcome(result),
        *_checks(result),
        f"The analysis used SP-SVM Explorer {used['SP-SVM Explorer']} with Python {used['Python']} and "
        f"scikit-learn {used['scikit-learn']}.",
    ]
    return " ".join(sentences), list(result.exploration.setup.method.references)


def _data(result: Result) -> list[str]:
    setup = result.exploration.setup
    y, what = setup.y[setup.train], "the base-2 logarithm of " * result.dataset.is_logged
    counts = (f"{np.count_nonzero(y == k):,} {quoted(name)}" for k, name in enumerate(setup.classes))
    sentences = [
        f"We predicted {what}{quoted(result.dataset.label)} from {counted(setup.n_features, 'feature')} in "
        f"{counted(len(setup.train), 'sample')} ({', '.join(counts) or label_summary(y)})."
    ]
    if len(setup.held_out):
        sentences.append(f"A further {len(setup.held_out):,} were held out and took no part in fitting.")
    roles = result.analysis.roles
    if roles.drop_repeats:
        sentences.append("Samples that repeated an earlier one in every feature were removed.")
    if roles.normalise != "none":
        over = counted(len(result.dataset.normalised), "column")
        sentences.append(f"Each sample was normalised to {WAYS[roles.normalise]} over {over}.")
    return sentences


def _preprocessing(result: Result) -> list[str]:
    settings, X = result.analysis.preprocessing, result.dataset.X
    columns, sentences = list(result.exploration.setup.preprocessor.inputs_), []
    if isinstance(X, pd.DataFrame):
        numbers, levels = X[columns].select_dtypes("float"), X[columns].select_dtypes("category")
        numeric, gaps = numbers.columns.tolist(), np.isnan(numbers.to_numpy(dtype=float)).any()
        fill = "zero" if settings.impute == "zero" else f"the {settings.impute}"
        scaling, logarithm = _SCALINGS[settings.scaling], "base-2 logarithm"
    else:
        numeric, levels, gaps, fill = columns, pd.DataFrame(), np.isnan(X.data).any(), "zero"
        scaling, logarithm = _SPARSE_SCALINGS[settings.scaling], "base-2 logarithm of one plus the value"
    if logged := [name for name in numeric if settings.log == "all" or name in settings.log]:
        which = "each numeric column" if len(logged) == len(numeric) else listed(logged)
        sentences.append(f"We took the {logarithm} of {which}.")
    if gaps:
        sentences.append(f"Missing numbers were replaced by {fill}.")
    if numeric:
        products = ", and their squares and pairwise products were added" if settings.degree == 2 else ""
        sentences.append(f"Numeric columns were {scaling}{products}.")
    if levels.shape[1]:
        code = "in binary" if settings.encoding == "binary" else "as indicators"
        if settings.encoding != "binary" and settings.scaling != "none":
            code += " with a total variance of 1"
        rules = [f"Each categorical column was coded {code}"]
        if settings.rare_below > 1:
            rules.append(f"levels with fewer than {settings.rare_below} rows were pooled")
            if result.exploration.setup.method.refines(result.analysis.model):
                rules.append("whatever still had fewer rows counted as the average row")
        if levels.isna().any(axis=None):
            missing = "a level of its own" if settings.missing_level else "the commonest level"
            rules.append(f"a missing value counted as {missing}")
        sentences.append("; ".join(rules) + ".")
    return sentences


def _groups(result: Result) -> list[str]:
    setup, groups, sentences = result.exploration.setup, result.analysis.groups, []
    state = standing(groups, result.dataset.columns)
    if state.free:
        members = [column for columns in state.free.values() for column in columns]
        overlapping = ", which overlap," if len(set(members)) < len(members) else ""
        rest = ""
        if state.ungrouped:
            fate = "formed one more group" if groups.ungrouped == "together" else "stood alone"
            rest = f"; the other {counted(len(state.ungrouped), 'column')} {fate}"
        sentences.append(
            f"The {counted(len(set(members)), 'column')} in {counted(len(state.free), 'group')}{overlapping} "
            f"were selected or dropped a group at a time{rest}."
        )
    if setup.layout.weights is not None:
        sentences.append("Groups were weighted by the inverse square root of their size.")
    if kept := setup.inputs_of(setup.layout.always_keep):
        sentences.append(f"We always kept {listed(kept, 10)}, outside the budget.")
    if state.left_out:
        sentences.append(f"We excluded {counted(len(state.left_out), 'column')} beforehand.")
    return sentences


def _model(result: Result) -> list[str]:
    setup = result.exploration.setup
    model, step = setup.model, result.exploration.points[result.index].step
    sentence, numbers = setup.method.sentence, range(1, len(setup.method.references) + 1)
    sentences = [
        (sentence(model) if callable(sentence) else sentence).format(model=model, cite=list(numbers))
    ]
    sentences += spending.method_sentences(setup, step)
    if not setup.classes:
        sentences.append(
            "The label was standardised on the training rows. Every support vector model was fitted as a "
            f"regression, with an insensitive tube of {TUBE:g} standard deviations as its loss."
        )
    if isinstance(kernel := step.predictor.feature_map, ProximityMap):
        name = _KERNELS[kernel.kernel].format(**vars(kernel))
        sentences.append(f"Each row was replaced by its values against the training rows under a {name}.")
    if is_searched(result.analysis):
        space = search_space(setup, result.analysis)
        searched = "norm, C and C′" if len({tried.norm for tried in space.models}) > 1 else "C and C′"
        sentences.append(
            f"We searched {len(space.models):,} settings of the {searched} by cross-validation, but "
            "changed the analysis afterwards, so the values above need not be its choice."
            if result.assessment.left_the_winner
            else f"Cross-validation chose the {searched} from {len(space.models):,} settings."
        )
    if (rivals := result.analysis.choice.picked_from) > 1:
        sentences.append(
            f"We picked this method after comparing {rivals} methods by cross-validation on these samples; "
            "no cross-validated error below allows for that choice."
        )
    if step.tied is not None:
        if len(setup.classes) > 2:
            sharing = "each selecting its own" if setup.by_class else "sharing one selection"
            sentences.append(f"The classes were fitted jointly, {sharing}.")
        tied = "filled the budget in order of their multipliers" if model.fill else "were dropped"
        sentences.append(f"Any {setup.noun}s tied at the cut-off ε {tied}.")
    if setup.method.refines(model) or step.proposed is not None:
        sentences += refinement.method_sentences(setup, step)
    if setup.method.is_finished and not model.refine:
        final, kind = ("classifier", "SVM") if setup.classes else ("predictor", "support vector regression")
        sentences.append(
            f"The {final} is a linear {kind} retrained on the selection "
            f"({'hinge loss, ' * bool(setup.classes)}with "
            f"C = {COST_PER_ROW / 2:g} as scikit-learn counts it)."
            if model.refit or step.pruned is None
            else f"The {final} is that model with the other weights set to zero."
        )
    if model.class_weight == "balanced":
        sentences.append("Rows were weighted so that the classes counted equally.")
    return sentences


def _validation(result: Result) -> list[str]:
    setup, analysis = result.exploration.setup, result.analysis
    choice = analysis.choice
    repeated = f", repeated {setup.repeats} times" if setup.repeats > 1 else ""
    roles = complete_roles(result.table, analysis.roles)
    together = f", keeping rows with the same {quoted(roles.subject or roles.id)} together"
    together *= result.dataset.subjects is not None
    folds = f"stratified {len(setup.splits) // setup.repeats}-fold cross-validation"
    if not setup.classes:
        folds = f"{folds.removeprefix('stratified ')}, stratified by the order of the labels"
    if roles.leave_batch_out:
        folds = (
            f"leaving out each of the {len(setup.splits) // setup.repeats} batches in {quoted(roles.batch)}"
        )
    measure = setup.measure(choice).name
    is_given = setup.position_of(choice) is not None
    if is_given and choice.chosen_by == "rule" and result.assessment.left_the_winner:
        how = "came from that search"
    elif not is_given or choice.chosen_by == "rule":
        how = f"gave the lowest cross-validated {measure}"
        if choice.rule == "one-se":
            end = "smallest" if setup.grid[0] <= setup.grid[-1] else "largest"
            how = f"was the {end} within one standard error of the lowest cross-validated {measure}"
        how += f" among budgets up to {choice.at_most:,}" if choice.at_most else ""
    else:
        how = (
            "was chosen with the cross-validated errors in view" if choice.chosen_by == "eye" else "was given"
        )
    return [
        f"Error was estimated by {folds}"
        f"{repeated} (seed {analysis.seed}){together}; preprocessing, selection and fitting were redone "
        "inside each fold.",
        spending.panel_sentence(setup)
        if setup.model.panel
        else f"{setup.axis.subject(result.position)} {how}.",
        *hindsight.origin_sentences(result.assessment),
    ]


def _outcome(result: Result) -> list[str]:
    setup, curve, index = result.exploration.setup, result.exploration.curve, result.index
    uses = f"{'used' if setup.model.panel else 'selected'} {counted(len(result.selected), setup.noun)}"
    if result.predictor.feature_map is not None:
        uses = f"used kernel values against {counted(len(result.predictor.columns), 'training row')}"
    plain, measure, other = setup.task.plain, setup.measure(result.analysis.choice), ""
    if measure != plain:
        other = f"; {measure.name} {measure.text(curve.error(measure)[index])}"
    sentences = [
        f"The final model, fitted on all {len(setup.train):,} samples, {uses}. Its cross-validated "
        f"{plain.name} was {plain.text(result.cv_error)} (standard error "
        f"{plain.text(curve.standard_error(plain)[index])}{other})."
    ]
    if setup.task.goal:
        sentences.append(
            f"The threshold was set {goal_clause(setup.task)}, on the training rows of each fold."
        )
    elif threshold := result.threshold[0]:
        sentences.append(
            f"That is at a threshold of 0; for what follows, and for new samples, a score above "
            f"{threshold:.4g} meant {quoted(setup.classes[1])}."
        )
    sentences.append(
        "Probabilities came from a logistic recalibration of the model's out-of-fold scores."
        if setup.classes
        else f"Each {INTERVAL} came from the quantiles of the out-of-fold residuals."
    )
    return sentences


def _figures(assessment: Assessment) -> str:
    return ", ".join(
        f"{_in_a_sentence(FIGURE_NAMES[name])} {value_text(estimate, name)} ({interval_text(estimate, name)})"
        for name, estimate in assessment.figures.items()
    )


def _in_a_sentence(title: str) -> str:
    return title if title.isupper() else title[0].lower() + title[1:]


def _checks(result: Result) -> list[str]:
    assessment, setup, sentences = result.assessment, result.exploration.setup, []
    positive = f"taking {quoted(setup.classes[1])} as positive, " if len(setup.classes) == 2 else ""
    choosing = "selected automatically" if assessment.hindsight else "repeated the choice"
    nesting = f"Nested cross-validation, which {choosing} inside each outer fold by "
    nesting += f"{verdict.RULE_NAMES[assessment.rule or 'min']},"
    if assessment.training_basis == "flattered":
        sentences.append(
            "The same folds served to choose the model, so its cross-validated error is optimistic."
        )
    elif assessment.nested is not None and assessment.basis != "nested":
        error = estimate_text(assessment.nested.error(assessment.measure), assessment.measure)
        stood_in = " That rule stood in for our own choice." * assessment.by_hand
        sentences.append(f"{nesting} gave {assessment.measure.name} {error}.{stood_in}")
    if assessment.basis != "flattered":
        sources = {"held-out": f"The {counted(len(setup.held_out), 'held-out sample')}", "nested": nesting}
        source = sources.get(assessment.basis, "Cross-validation of the final settings")
        sentences.append(f"{source} gave ({positive}with 95% intervals): {_figures(assessment)}.")
        if (prevalence := result.analysis.choice.prevalence) and len(setup.classes) == 2:
            sentences.append(f"The predictive values are restated at a prevalence of {100 * prevalence:g}%.")
        if assessment.basis == "nested" and assessment.by_hand:
            sentences.append("That rule stood in for our own choice.")
    if (test := result.permutation_test) is not None:
        sentences.append(
            f"A permutation test with {counted(len(test.shuffled), 'shuffle')} of the labels gave "
            f"p = {test.p_value:.2g}."
        )
    if result.stability is not None:
        sentences.append(
            "Selection frequencies were counted over "
            f"{counted(result.stability.resamples, 'stratified subsample')} of the training rows."
        )
    return sentences

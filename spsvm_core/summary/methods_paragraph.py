"""The methods paragraph. It describes what was done to this table, and nothing that only might have been."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd

from spsvm_core import __version__
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.tuning import is_searched, search_space
from spsvm_core.groups.layout import standing
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.summary import verdict
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.estimates import estimate_text
from spsvm_core.summary.task import summary_of
from spsvm_core.tables.normalising import WAYS
from spsvm_core.wording import capitalised, counted, listed, quoted

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn")
_SOLVERS = ("qpsolvers", "proxsuite", "daqp", "piqp", "highspy", "clarabel")
_SCALINGS = {"standard": "standardised", "robust": "scaled by their medians and interquartile ranges"}
_SPARSE_SCALINGS = {"standard": "scaled to variance 1", "robust": "scaled by their largest absolute values"}
_KERNELS = {
    "linear": "linear kernel",
    "poly": "polynomial kernel of degree {degree} (γ = {gamma:.3g})",
    "rbf": "Gaussian kernel (γ = {gamma:.3g})",
}


def versions() -> dict[str, str]:
    """Of the product, Python and the installed libraries that a result rests on, by name."""
    found = {"SP-SVM Explorer": __version__, "Python": platform.python_version()}
    for name in (*_PACKAGES, *_SOLVERS):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def methods_text(result: Result) -> tuple[str, list[str]]:
    """The paragraph, and the references that its numbers in brackets stand for."""
    sentences = [
        *_data(result),
        *_preprocessing(result),
        *_groups(result),
        *_selection(result),
        *_model(result),
        *_validation(result),
        *_outcome(result),
        f"We used SP-SVM Explorer {__version__}.",
    ]
    return " ".join(filter(None, sentences)), list(result.exploration.setup.method.references)


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _data(result: Result) -> list[str]:
    setup, dataset, roles = result.exploration.setup, result.dataset, result.analysis.roles
    label = ("the base-2 logarithm of " if dataset.is_logged else "") + quoted(dataset.label)
    described = summary_of(setup.task).describe_label(setup.y[setup.train])
    sentences = [
        f"We predicted {label} from {counted(setup.n_features, 'feature')} in "
        f"{counted(len(setup.train), 'sample')} ({described})."
    ]
    if len(setup.held_out):
        sentences.append(f"A further {len(setup.held_out):,} were held out.")
    if roles.drop_repeats:
        sentences.append("Samples that repeated an earlier one in every feature were removed.")
    if roles.normalise != "none":
        over = counted(len(dataset.normalised), "column")
        sentences.append(f"Each sample was normalised to {WAYS[roles.normalise]} over {over}.")
    return sentences


def _preprocessing(result: Result) -> list[str]:
    settings, X = result.analysis.preprocessing, result.dataset.X
    columns, sentences, steps = list(result.exploration.setup.preprocessor.inputs_), [], []
    if isinstance(X, pd.DataFrame):
        numbers, levels = X[columns].select_dtypes("float"), X[columns].select_dtypes("category")
        numeric, has_gaps = numbers.columns.tolist(), np.isnan(numbers.to_numpy(dtype=float)).any()
        fill = "zero" if settings.impute == "zero" else f"the {settings.impute}"
        scaling, logarithm = _SCALINGS.get(settings.scaling), "base-2 logarithm"
    else:
        numeric, levels, has_gaps, fill = columns, pd.DataFrame(), np.isnan(X.data).any(), "zero"
        scaling, logarithm = _SPARSE_SCALINGS.get(settings.scaling), "base-2 logarithm of one plus the value"
    if logged := [name for name in numeric if settings.log == "all" or name in settings.log]:
        which = "each numeric column" if len(logged) == len(numeric) else listed(logged)
        sentences.append(f"We took the {logarithm} of {which}.")
    if has_gaps:
        steps.append(f"missing numbers were replaced by {fill}")
    if numeric and scaling:
        steps.append(f"numbers were {scaling}")
    if numeric and settings.degree == 2:
        steps.append("their squares and products were added")
    if levels.shape[1]:
        steps.append(
            f"categories were coded {'in binary' if settings.encoding == 'binary' else 'as indicators'}"
        )
        counts = (column.value_counts() for _, column in levels.items())
        if any(own.between(1, settings.rare_below - 1).any() for own in counts):
            steps.append(f"levels with fewer than {settings.rare_below} rows were pooled")
        if levels.isna().any(axis=None):
            missing = "a level of its own" if settings.missing_level else "the commonest"
            steps.append(f"a missing level counted as {missing}")
    return [*sentences, f"{capitalised(_joined(steps))}." if steps else ""]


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


def _selection(result: Result) -> list[str]:
    setup, choice = result.exploration.setup, result.analysis.choice
    method, model, step = setup.method, setup.model, result.exploration.points[result.index].step
    words, numbers = budget_words(setup), list(range(1, len(method.references) + 1))
    sentence = method.sentence(model) if callable(method.sentence) else method.sentence
    sentences = [sentence.format(model=model, cite=numbers), *words.method_sentences(step)]
    if is_searched(result.analysis):
        tried = search_space(setup, result.analysis).models
        searched = "norm, C and C′" if len({own.norm for own in tried}) > 1 else "C and C′"
        sentences.append(
            f"We searched {len(tried):,} settings of the {searched} by cross-validation, but changed the "
            "analysis afterwards, so the values above need not be its choice."
            if result.assessment.left_the_winner
            else f"Cross-validation chose the {searched} from {len(tried):,} settings."
        )
    if choice.picked_from > 1:
        sentences.append(
            f"We picked this method after comparing {choice.picked_from} on these samples, which no "
            "cross-validated figure here allows for."
        )
    if setup.by_class:
        sentences.append("Each class selected its own.")
    if step.tied is not None and step.tied.any() and not method.refines(model):
        fate = "filled the budget in order of their multipliers" if model.fill else "were dropped"
        sentences.append(f"The {setup.noun}s tied at the cut-off ε {fate}.")
    if words.selects and method.refines(model):
        sentences.append("A local search refined that list by its approximate marginal likelihood.")
    elif words.selects and step.proposed is not None:
        sentences.append(f"The unspent budget went to {setup.noun}s that clearly improved the fit.")
    return [*sentences, words.choice_sentence(result.position, _how_chosen(result)), *_origin(result)]


def _how_chosen(result: Result) -> str:
    setup, choice = result.exploration.setup, result.analysis.choice
    if setup.position_of(choice) is not None:
        if choice.chosen_by != "rule":
            return "was chosen with the errors in view" if choice.chosen_by == "eye" else "was given"
        if result.assessment.left_the_winner:
            return "came from that search"
    among = f" among budgets up to {choice.at_most:,}" if choice.at_most else ""
    if choice.rule == "auto" and setup.evidence_rule and not is_searched(result.analysis):
        return f"gave the best marginal likelihood after a charge for each {setup.noun}{among}"
    best = f"the best cross-validated {setup.measure(choice).name}{among}"
    if choice.rule == "auto" and setup.axis.limit(1) is not None:
        return f"gave {best} after a charge for each {setup.noun}"
    return f"gave {best}" if choice.rule == "min" else f"was the simplest within one standard error of {best}"


def _origin(result: Result) -> list[str]:
    """Of the columns that a person named."""
    setup = result.exploration.setup
    named = "The panel was" if setup.model.panel else "The always-kept columns were"
    if result.assessment.hindsight is not None:
        return [f"{named} treated as chosen from these samples, by eye or from an earlier selection."]
    if result.analysis.choice.prespecified and (setup.model.panel or setup.shape.always_kept):
        return [f"{named} fixed before these samples were seen."]
    return []


def _model(result: Result) -> list[str]:
    setup, step = result.exploration.setup, result.exploration.points[result.index].step
    model, predictor, words = setup.model, step.predictor, summary_of(setup.task)
    sentences = []
    if isinstance(kernel := predictor.feature_map, ProximityMap):
        name = _KERNELS[kernel.kernel].format(**vars(kernel))
        sentences.append(f"Each row was replaced by its values against the training rows under a {name}.")
    elif setup.method.refines(model):
        sources, count = setup.preprocessor.sources_, counted(len(step.selected), setup.noun)
        blanks = np.intersect1d(list(setup.preprocessor.blanks_.values()), predictor.columns).astype(int)
        terms = {
            "piecewise-linear effects of": [
                sources[c.column] for c in predictor.curves if c.kind == "curved"
            ],
            "outliers capped in": [sources[c.column] for c in predictor.curves if c.kind == "capped"],
            "a term for being blank in": sources[blanks].tolist(),
            "an interaction for": [
                " × ".join(dict.fromkeys(sources[list(p.columns)])) for p in predictor.pairs
            ],
        }
        used = "; ".join(f"{what} {listed(names, 10)}" for what, names in terms.items() if names)
        sentences.append(f"The model was a ridge {words.model_name} on {count}{used and f', with {used}'}.")
    elif setup.method.is_finished:
        sentences.append(
            "A linear support vector model was retrained on the selection."
            if model.refit or step.pruned is None
            else "The other weights were set to zero."
        )
    if model.class_weight == "balanced":
        sentences.append("The classes were weighted equally.")
    return [*sentences, *words.method_sentences(result)]


def _validation(result: Result) -> list[str]:
    setup, roles = result.exploration.setup, result.dataset.roles
    folds = len(setup.splits) // setup.repeats
    if roles.order:
        how = f"predicting each of {folds} periods of {quoted(roles.order)} from the samples before it"
    elif setup.study.by_batch:
        how = f"leaving out each of the {folds} batches in {quoted(roles.batch)}"
    else:
        repeated = f", repeated {setup.repeats} times" if setup.repeats > 1 else ""
        how = f"stratified {folds}-fold cross-validation{repeated} (seed {result.analysis.seed})"
    if roles.subject:
        how += f", keeping rows with the same {quoted(roles.subject)} together"
    elif setup.study.subjects is not None:
        how += f", keeping the replicates of each of {len(set(setup.study.subjects)):,} subjects together"
    sentences = [f"We validated by {how}, with preprocessing, selection and fitting redone in each fold."]
    if roles.frequency:
        sentences.append(f"Each row of the table counted as {quoted(roles.frequency)} samples.")
    return sentences


def _outcome(result: Result) -> list[str]:
    assessment, measure = result.assessment, result.assessment.measure
    figure = estimate_text(assessment.estimate, measure)
    allowing = (
        ", allowing for those choices" if assessment.is_picked and assessment.basis != "held-out" else ""
    )
    sentences = [
        f"The {verdict.figure_name(assessment)} was {figure}{allowing}.",
        verdict.kept_sentence(assessment) or "",
    ]
    if (test := result.permutation_test) is not None:
        shuffles = counted(len(test.shuffled), "shuffle")
        sentences.append(f"A permutation test with {shuffles} of the labels gave p = {test.p_value:.2g}.")
    if result.stability is not None:
        resamples = counted(result.stability.resamples, "subsample")
        sentences.append(f"Selection frequencies were counted over {resamples} of the training rows.")
    return sentences

"""A result as ordered sections. The pages, the report, the terminal and `--json` all render these.

To add a section, write a function that returns a `Section` (or None where it has nothing to say) and call it
in `summarise`. What differs by task goes in that task's `TaskSummary`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.tuning import is_searched
from spsvm_core.selection.axis import BUDGET
from spsvm_core.summary import checks, comparison, samples, selection, verdict
from spsvm_core.summary.answer import answer_of, table_facts
from spsvm_core.summary.blocks import Block, Heading, Items, Plots, Section, Statistics, Table, Text, texts
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import features as pictures
from spsvm_core.summary.charts.checks import settings_text
from spsvm_core.summary.charts.comparison import error_figure
from spsvm_core.summary.equation import equation_section
from spsvm_core.summary.features import Features, features_of
from spsvm_core.summary.methods_paragraph import methods_text
from spsvm_core.summary.pairs import pairs_section
from spsvm_core.summary.periods import periods_section
from spsvm_core.summary.task import MOST_DOTS, summary_of
from spsvm_core.tables import Dataset
from spsvm_core.wording import capitalised, counted, listed

MOST_CHARACTERISTICS = 30
MOST_STAND_INS = 6


def summarise(
    result: Result,
    *,
    detail: Literal["data", "brief", "full"] = "full",
    more_notes: Sequence[str] = (),
    board: Leaderboard | None = None,
    looks: int | None = None,
) -> list[Section]:
    """The figure to report comes first.

    A "brief" summary, for the terminal, leaves out what is there to be looked at. For "data", which
    `--json` prints, it also leaves out the sections that have none.
    `board` is a comparison on the same rows, and `looks` how many models were tried on the test rows.
    """
    dataset, exploration, index = result.dataset, result.exploration, result.index
    measure = result.assessment.measure
    is_full = detail == "full"
    features = features_of(result) if is_full or (result.predictor.pairs and detail == "brief") else None
    sections = [
        answer_section(result, looks),
        selection_section(result),
        pairs_section(features, charts=is_full) if features else None,
        *([] if detail == "data" else performance_sections(result.assessment, charts=is_full)),
        periods_section(result, charts=is_full),
    ]
    if result.permutation_test:
        sections.append(checks.permutation_section(result.permutation_test, measure))
    if result.stability:
        sections.append(checks.stability_section(result.stability, exploration, index))
    if result.learning_curve:
        sections.append(checks.learning_section(result.learning_curve, exploration, index, measure))
    if features and is_full:
        sections += [
            equation_section(result),
            features_section(result, features),
            design_section(dataset),
            samples_section(dataset, exploration, features),
            comparison_section(board) if board else None,
            methods_section(result),
        ]
    said = [section for section in sections if section]
    return [*said, data_section(result, more_notes, said)]


def summary_line(result: Result) -> str:
    """The model and its figure in one sentence."""
    headline = verdict.headline(result.assessment)
    name = verdict.figure_name(result.assessment)
    return f"{_model_phrase(result)}, with a {name} of {headline.value}."


def _model_phrase(result: Result) -> str:
    setup = result.exploration.setup
    words, groups = budget_words(setup), result.exploration.points[result.index].step.selected
    count = f"{len(groups):,} of {counted(len(setup.group_names), setup.noun)}"
    return f"{count} {words.origin(result.position)}{words.price(groups, ', costing {}')}"


def answer_section(result: Result, looks: int | None = None) -> Section:
    """The figure to report, with its cautions. `looks` is as for `summarise`."""
    assessment, test_rows = result.assessment, result.assessment.held_out
    blocks = [
        verdict.headline(assessment),
        *texts(*_warnings(result), verdict.design_caution(result.dataset), tone="warning"),
        *texts(
            verdict.training_sentence(assessment),
            verdict.looks_sentence(looks) if test_rows else "",
            verdict.kept_sentence(assessment),
            *summary_of(assessment.setup.task).remarks(result),
        ),
    ]
    figures = {name: estimate._asdict() for name, estimate in assessment.figures.items()}
    plain = assessment.setup.task.plain.key
    data = {
        "report": {"basis": assessment.basis, **figures},
        f"nested_{plain}": result.nested_error,
        f"held_out_{plain}": test_rows and test_rows.error().value,
        f"always_kept_{plain}": assessment.kept_alone and assessment.kept_alone.error().value,
        "added_value": {name: gain._asdict() for name, gain in assessment.added_value.items()} or None,
    }
    return Section("answer", "The figure to report", blocks, _known(data))


def _warnings(result: Result) -> list[str]:
    found = [*verdict.cautions(result.assessment), verdict.uncertified_note(result.exploration.gaps)]
    return [text for text in found if text]


def _known(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if value is not None}


def selection_section(result: Result) -> Section:
    exploration, setup, model = result.exploration, result.exploration.setup, result.analysis.model
    words, step = budget_words(setup), exploration.points[result.index].step
    answer = str(answer_of(result.assessment))
    blocks = texts(answer)
    if len(step.selected) and step.predictor.feature_map is None:
        about = f"{selection.ABOUT_PLACES} {summary_of(setup.task).about_ratios}".strip()
        blocks += [list_table(result), Text(about, "caption")]
    tuned = (
        {"norm": model.norm, "C": model.C, "C_prime": model.C_prime} if is_searched(result.analysis) else None
    )
    since = "Changed since tuning" if result.assessment.left_the_winner else "Tuned"
    kept = setup.inputs_of(setup.layout.always_keep)
    blocks += texts(
        f"{capitalised(words.origin(result.position))}." if words.selects else "",
        f"Always kept: {listed(kept, 30)}." if kept else "",
        words.cost_sentence(step),
        selection.changes(setup, step) if words.selects else "",
        *selection.copy_notes(setup, step),
        f"{since}: {settings_text(setup.model)}." if tuned else "",
    )
    position = None if setup.axis.key == BUDGET.key else result.position
    data: dict[str, Any] = {
        "answer": answer,
        "selected": result.selected,
        "clear": sorted(result.clear),
        "stand_ins": result.clear,
    }
    data |= {"nu": result.nu, "duality_gap": result.duality_gap}
    data |= _known({setup.axis.key: position, "price": result.price, "tuned": tuned})
    return Section("selection", words.list_title, blocks, data)


def list_table(result: Result) -> Table:
    """Every selected group, with how sure its place is."""
    places = selection.places_table(result)
    names = places["feature"].tolist()
    columns = {
        capitalised(result.exploration.setup.noun): names,
        "How sure": list(map(selection.sureness, places["clear"])),
        "Direction": places["direction"].tolist(),
    }
    if any(result.clear.values()):
        columns["Stand-ins"] = [selection.stand_ins_text(own, MOST_STAND_INS) for own in places["stand_ins"]]
    worded = len(columns)
    if title := summary_of(result.dataset.task).ratio_title:
        ratios = selection.ratios(result.assessment)
        columns[title] = [ratios.get(name, "") for name in names]
    if shares := result.selection_frequencies:
        columns["Share of resamples"] = [f"{shares[name]:.0%}" for name in names]
    return Table.of(columns, numeric=range(worded, len(columns)))


def performance_sections(assessment: Assessment, charts: bool = True) -> list[Section]:
    """Of the same rows and scores as the figure to report."""
    words, prevalence = summary_of(assessment.task), assessment.analysis.choice.prevalence
    first, *others = words.performance(assessment.reported, assessment.measure, prevalence, charts)
    # A lone figure is the one to report, which has been given.
    blocks = [block for block in first.blocks if not isinstance(block, Statistics) or len(block.items) > 1]
    return [replace(first, blocks=blocks), *others]


def features_section(result: Result, features: Features) -> Section | None:
    """The data behind the list. None for a model that has no features to show."""
    dataset, exploration = result.dataset, result.exploration
    shown, rows = features.shown, exploration.setup.tested
    if not shown:
        return None
    about = (
        f"Each feature's values against the label, and what it adds to {features.words.score_name} with the "
        "others held fixed. Its figure alone is from the rows that chose it, which flatters it."
    )
    if len(shown) < features.total:
        about += f" These are the {len(shown)} that count most, of {features.total:,} columns."
    if features.n_rows > MOST_DOTS:
        about += f" The dots and the heat map show a sample of {MOST_DOTS} of the {features.n_rows:,} rows."
    cards = {f"feature-{n}": pictures.feature_figure(own, features) for n, own in enumerate(shown, 1)}
    blocks: list[Block] = [
        Text(about, "caption"),
        Plots(cards, across=3),
        Heading("The selection, row by row"),
        Text(
            "Each stripe is one row of the table, in order of its label and then of its score. Red is above "
            "the feature's mean and blue below it; a category is coloured by its effect.",
            "caption",
        ),
        Plots({"heat-map": pictures.heat_map_figure(features)}, across=1),
    ]
    if len(shown) > 1:
        blocks += [Heading("Any two together"), pictures.any_two(features)]
    # Of all the rows, since a sample that evens the classes has another share of mistakes.
    blocks += features.words.worst_rows(
        dataset.y[rows], exploration.out_of_fold(result.index), dataset.ids[rows]
    )
    return Section("features", "See the features", blocks)


def design_section(dataset: Dataset) -> Section:
    points = [f"{p.topic}{' (still open)' if p.is_open else ''}: {p.text}" for p in dataset.checklist]
    return Section("design", "Study design", [Items(points)])


def samples_section(dataset: Dataset, exploration: Exploration, features: Features) -> Section:
    preprocessor = exploration.setup.preprocessor
    names = [name for feature in features.shown for name in preprocessor.inputs_of(feature.name)]
    is_whole = len(dataset.columns) <= MOST_CHARACTERISTICS
    names = list(dict.fromkeys([*names, *dataset.columns] if is_whole else names))[:MOST_CHARACTERISTICS]
    header, *rows = samples.characteristics(dataset, names)
    which = "Every feature, the selected ones first" if is_whole else "The selected features that count most"
    about = f"{which}: the median with its quartiles, or a count with its share."
    caption = Text(f"{about} {samples.missing_sentence(dataset)}", "caption")
    return Section("samples", "The samples", [caption, Table(header, rows, range(1, len(header)))])


def comparison_section(board: Leaderboard) -> Section | None:
    if not board.rows:
        return None
    table = {k: v for k, v in comparison.table(board).items() if k not in ("Held out", "Score", "Time")}
    figure = error_figure(board)
    figure["layout"]["height"] = 440
    notes = [comparison.picking_note(board), *comparison.skip_notes(board), *comparison.remarks(board)]
    blocks = [
        Text(" ".join(comparison.verdict(board))),
        Plots({"comparison": figure}, across=1),
        Table.of(table, numeric=range(1, len(table))),
        *texts(*notes, tone="caption"),
    ]
    return Section("comparison", "Other methods on the same folds", blocks)


def methods_section(result: Result) -> Section:
    paragraph, references = methods_text(result)
    cited = texts(*(f"[{number}] {text}" for number, text in enumerate(references, 1)), tone="caption")
    return Section("methods", "Methods", [Text(paragraph), *cited])


def result_notes(result: Result) -> list[str]:
    """All that a reader must be told: what was repaired, left out or decided, and every caution."""
    setup, keep, assessment = result.exploration.setup, result.analysis.choice.keep, result.assessment
    step = result.exploration.points[result.index].step
    notes = [*result.dataset.notes, *setup.notes, selection.far_cell_note(setup, step)]
    if keep is not None and keep > setup.n_units:
        notes.append(f"The budget is {setup.n_units:,}, all that there are, not {keep:,}.")
    if assessment.hindsight and assessment.basis != "held-out":
        notes.append(verdict.explanation(assessment))
    if not setup.model.refine:
        notes.append(selection.changes(setup, step))
    return [note for note in (*notes, *_warnings(result), *selection.copy_notes(setup, step)) if note]


def data_section(result: Result, more_notes: Sequence[str], earlier: Sequence[Section]) -> Section:
    """What the table holds, and the notes that the `earlier` sections have not given."""
    setup, words = result.exploration.setup, summary_of(result.exploration.setup.task)
    notes = [*result_notes(result), *more_notes]
    said = {block.text for section in earlier for block in section.blocks if isinstance(block, Text)}
    if any(section.key == "design" for section in earlier):
        said |= {text for point in result.dataset.checklist for text in (point.text, point.warning)}
    facts = ", ".join(table_facts(setup, result.analysis.roles)[:-1])
    blocks: list[Block] = [
        Text(f"{facts}; predicting {words.label_name} ({words.describe_label(setup.y[setup.train])})."),
        Items([note for note in notes if note not in said]),
    ]
    data = {"n_rows": len(setup.y), "n_features": setup.n_features, **words.data(result), "notes": notes}
    return Section("notes", "Notes on the data", blocks, data)

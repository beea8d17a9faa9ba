"""What a reader of a result must be told."""

from spsvm_core.analysis.result import Result
from spsvm_core.summary.refinement import changes, copy_notes
from spsvm_core.summary.verdict import against_guessing, cautions, explanation, uncertified_note


def result_notes(result: Result) -> list[str]:
    setup, keep = result.exploration.setup, result.analysis.choice.keep
    notes = [*result.dataset.notes, *setup.notes, uncertified_note(result.exploration.gaps)]
    if keep is not None and keep > setup.n_units:
        notes.append(f"The budget is {setup.n_units:,}, all that there are, not {keep:,}.")
    if (
        result.analysis.checks.nested
        or result.analysis.choice.score_threshold
        or result.analysis.goal
        or len(setup.held_out)
    ):
        notes += cautions(result.assessment)
    else:
        notes.append(against_guessing(result.assessment))
    if result.assessment.basis == "flattered" and result.assessment.hindsight:
        notes.append(explanation(result.assessment))
    step = result.exploration.points[result.index].step
    if step.proposed is not None and not setup.model.refine:
        notes.append(changes(setup, step))
    notes += copy_notes(setup, step)
    return [note for note in notes if note]

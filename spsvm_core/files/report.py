"""The report file: a result's whole summary, with the script that reproduces it."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.files import write_whole
from spsvm_core.files.project import example_key
from spsvm_core.files.script import script_bytes
from spsvm_core.render.answer_view import answer_view
from spsvm_core.render.method_view import method_view
from spsvm_core.render.report import report_html
from spsvm_core.summary.answer import table_facts
from spsvm_core.summary.blocks import Code, Section, Text
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts.live import View
from spsvm_core.summary.methods_paragraph import versions
from spsvm_core.summary.sections import summarise


def result_views(result: Result) -> tuple[View, View]:
    """The Answer and the Method view of a result that has its whole path."""
    example = EXAMPLES.get(example_key(result.table) or "")
    truth = example.true_features if example else None
    assessment = result.without_test_rows().assessment  # or the slider would try every model on them
    return answer_view(assessment, result.dataset.ids, truth), method_view(assessment, truth)


def _reproducing_section(result: Result) -> Section:
    used = ", ".join(f"{name} {number}" for name, number in versions().items())
    facts = f"Seed {result.analysis.seed}. {used}. The table's checksum: {result.table.fingerprint}"
    return Section(
        "reproducing", "To reproduce this", [Code(script_bytes(result).decode()), Text(facts, "caption")]
    )


def report_bytes(
    result: Result,
    more_notes: tuple[str, ...] = (),
    comparison: Leaderboard | None = None,
    looks: int | None = None,
) -> bytes:
    """`looks` is how many models have been tried on the test rows, where that is known."""
    result = result.with_whole_path()
    if example := EXAMPLES.get(example_key(result.table) or ""):
        more_notes = (*more_notes, f"Source: {example.credit}")
    sections = summarise(result, more_notes=more_notes, board=comparison, looks=looks)
    sections.append(_reproducing_section(result))
    facts = [*table_facts(result.exploration.setup, result.analysis.roles), str(datetime.now(UTC).date())]
    answer, method = result_views(result)
    inside = method if budget_words(result.exploration.setup).selects else None
    return report_html(result.table.name, " · ".join(facts), sections, answer, result.index, inside).encode()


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

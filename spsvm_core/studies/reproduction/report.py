"""A reproduction in words and a table, for the terminal and the Papers page alike."""

import numpy as np

from spsvm_core.render.radius.bounds import QUANTITIES
from spsvm_core.studies.reproduction.agreement import POINTS, Agreement, Entry
from spsvm_core.studies.reproduction.claims import claims
from spsvm_core.wording import counted

MARKS = {1: " ▲", -1: " ▼", 0: ""}
Table = list[list[str]]  # the first row is the header


def _cell(error: float, features: float | None) -> str:
    if features is None:
        return f"{error:.1f}"
    return f"{error:.1f} ({features:,.{int(features < 100)}f})".replace(".0)", ")")


def _ours(entry: Entry | None) -> str:
    if entry is None:
        return "–"
    return _cell(entry.error, entry.features if entry.experiment.selects else None) + MARKS[entry.departure]


def _radius_table(found: Agreement) -> Table:
    runs = found.results.radii
    columns = [np.mean([run.squared[quantity.field] for run in runs], axis=0) for quantity in QUANTITIES]
    rows = zip(runs[0].dimensions, *columns, strict=True)
    header = ["Dimensions", *(quantity.name for quantity in QUANTITIES)]
    return [header, *([str(d), *(f"{value:,.1f}" for value in values)] for d, *values in rows)]


def table(found: Agreement) -> Table:
    """Our figures beside the paper's, as rows of text with the header first."""
    if not found.experiment.cases:
        return _radius_table(found)
    rows = [["Data", "From", *found.methods.values()]]
    for case in found.cases:
        entries = [found.entries.get((case.key, method)) for method in found.methods]
        done = min(len(entry.runs) for entry in entries if entry)
        rows.append([case.title, counted(done, found.experiment.run_noun), *map(_ours, entries)])
        published = [entry and entry.published for entry in entries]
        if any(published):
            rows.append(["", "paper", *(_cell(*one) if one else "–" for one in published)])
    return rows


def legend(found: Agreement) -> str:
    """The caption of `table`."""
    if not found.experiment.cases:
        return f"Squared radii, the mean of {counted(len(found.results.radii), 'run')}."
    text = "Test error in %" + ", and in brackets the number selected" * found.experiment.selects + "."
    if any(entry.departure for entry in found.entries.values()):
        text += " Not reproduced: ▲ above the paper's, ▼ below it."
    return text


def headline(found: Agreement) -> str:
    """Empty where the paper prints no figure."""
    compared = [entry for entry in found.entries.values() if entry.published]
    if not compared:
        return ""
    agreeing = sum(not entry.departure for entry in compared)
    wider = any(entry.allowance > POINTS for entry in compared)
    return (
        f"{agreeing} of {counted(len(compared), 'published error')} reproduced, to within {POINTS:g} points"
        f"{', or two standard errors on a small test set' * wider}."
    )


def certification(found: Agreement) -> str:
    """Empty if every fit reached its duality gap."""
    series = found.results.series
    if not (missed := sum(sum(one.runs.uncertified) for one in series)):
        return ""
    fits = sum(sum(one.runs.fits) for one in series)
    return f"{missed:,} of the search's {fits:,} fits stopped short of the duality gap that was asked for."


def _markdown_table(rows: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def verdicts(found: Agreement) -> str:
    """A Markdown list of the paper's claims."""
    return "\n".join(
        f"- {'Holds' if claim.holds else 'Does not hold'}. {claim.text}: {claim.evidence}."
        for claim in claims(found)
    )


def findings(found: Agreement) -> str:
    """Markdown that also reads well as plain text."""
    notes = " ".join(filter(None, [legend(found), headline(found), certification(found)]))
    return "\n\n".join(filter(None, [_markdown_table(table(found)), notes, verdicts(found)]))


def method_text(found: Agreement) -> str:
    """The experiment's protocol, and any way in which its search was thinned."""
    experiment = found.experiment
    if found.results.full or not experiment.thinning:
        return experiment.protocol
    return f"{experiment.protocol} Thinned search: {experiment.thinning[0].lower()}{experiment.thinning[1:]}"

"""The flags that every analysing command shares, and the table and `Analysis` that they stand for."""

import argparse
from dataclasses import dataclass, replace
from typing import Any

from spsvm_core.analysis.settings import Analysis
from spsvm_core.cli.projects import read_start
from spsvm_core.cli.reading import (
    add_reading_arguments,
    add_role_arguments,
    roles_from_arguments,
)
from spsvm_core.groups import import_groups
from spsvm_core.groups.prices import read_prices
from spsvm_core.tables import Table, make_dataset
from spsvm_core.wording import unknown


@dataclass(frozen=True)
class CommandInput:
    table: Table
    analysis: Analysis
    notes: tuple[str, ...]  # from reading the groups and the prices
    pages: dict[str, Any]  # the settings of pages, from a project


def add_analysis_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table, or a project file")
    parser.add_argument("--data", metavar="FILE", help="the table of a project that was saved without it")
    add_role_arguments(parser)
    add_reading_arguments(parser)
    group = parser.add_argument_group("analysis")
    group.add_argument("--groups", metavar="FILE", help="groups of columns: JSON, GMT, a table or a list")
    group.add_argument(
        "--ungrouped",
        choices=("alone", "together", "drop"),
        help="whether columns in no group stand alone (default), form one group or are left out",
    )
    group.add_argument(
        "--always-keep",
        metavar="COL",
        action="append",
        default=[],
        help="a column to use in any case, uncounted; repeatable",
    )
    group.add_argument(
        "--prices",
        metavar="FILE",
        help="a table of name and price, for the groups or columns to select among",
    )
    group.add_argument(
        "--refine",
        action=argparse.BooleanOptionalAction,
        help="improve the list by swaps, and fit it by ridge-penalised regression (default: on, but off "
        "for a rival method)",
    )
    group.add_argument(
        "--effects",
        choices=("auto", "curved", "straight"),
        help="a refined model may have curves and pairs (auto, the default), curves alone, or neither",
    )
    group.add_argument(
        "--norm",
        type=int,
        choices=(1, 2),
        help="1 leans on a few strong columns, 2 spreads the weight (default: by the table's shape)",
    )
    group.add_argument("--horizon", type=float, metavar="T", help="survival: state the risk by this time")
    group.add_argument("--seed", type=int, metavar="N", help="shuffles the folds (default: 0)")
    group.add_argument(
        "--settings", metavar="FILE", help="an analysis as JSON, or a project; flags override it"
    )
    group = parser.add_argument_group("computing")
    add_jobs_argument(group)
    group.add_argument("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")


def add_jobs_argument(group: argparse._ActionsContainer) -> None:
    group.add_argument("--jobs", type=_job_count, default=1, metavar="N", help="processes; -1 for one a core")


def _job_count(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a number of processes, or -1 for one a core")
    return int(text)


def read_request(args: argparse.Namespace, **settings: Any) -> CommandInput:
    """`settings` are the command's own, and are passed over where None."""
    table, analysis, pages = read_start(args)
    roles = roles_from_arguments(args, analysis.roles)
    groups = analysis.groups
    notes: tuple[str, ...] = ()
    if args.groups is not None:
        imported = import_groups(args.groups, make_dataset(table, roles).columns, table.columns)
        groups = (
            imported.group_set if imported.has_options else replace(groups, groups=imported.group_set.groups)
        )
        notes = tuple(imported.notes)
    groups = replace(groups, ungrouped=args.ungrouped or groups.ungrouped)
    if args.prices is not None:
        price_list = read_prices(args.prices, groups, make_dataset(table, roles).columns)
        groups, notes = groups.with_prices(price_list.prices), (*notes, *price_list.notes[1:])
    for column in args.always_keep:
        if column not in table.columns:
            raise unknown("column", column, table.columns)
    settings |= {name: getattr(args, name) for name in ("refine", "effects", "norm", "seed", "horizon")}
    given = {name: value for name, value in settings.items() if value is not None}
    analysis = analysis.replace(
        roles=roles,
        groups=replace(groups, always_keep=(*groups.always_keep, *args.always_keep)),
        **given,
    )
    return CommandInput(table, analysis, notes, pages)

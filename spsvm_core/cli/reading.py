"""The flags that say how to read a file, and what its columns are for."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, get_args

from spsvm_core.errors import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import AmbiguousInput, ReadOptions, Roles, Table
from spsvm_core.tables.normalising import Normalise
from spsvm_core.tables.options import CHOICES, DELIMITERS
from spsvm_core.tables.roles import SINGLE_ROLES, with_kind, with_role
from spsvm_core.tasks import TASKS


def add_reading_arguments(parser: argparse.ArgumentParser, *, training: bool = True) -> None:
    """Without `training`, there are no flags for a labels file or a test file."""
    group = parser.add_argument_group("reading the file (guessed unless given)")
    add = group.add_argument
    if training:
        add("--labels", metavar="FILE", help="labels and other facts about the samples, joined by ID")
        add("--labels-sheet", metavar="NAME", help="the sheet of labels, in that file or the table's own")
        add("--join-on", metavar="COL", help="the ID column to join the labels by")
        add("--cls-names", choices=CHOICES["cls_names"], help="the order of the class names in a CLS file")
        add("--date-parts", action="append", metavar="COL", help="add a date's weekday, month and hour")
        add("--test", metavar="FILE", help="held-out samples with the same columns")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the file in a zip")
    add("--samples-in", choices=CHOICES["samples_in"], help="which way round the table is")
    columns = ("SAMPLE", "FEATURE", "VALUE")
    add("--long", nargs=3, metavar=columns, help="the columns of a table with a row for each measurement")
    add("--wide", dest="long", action="store_const", const=(), help="never take it for such a long table")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark, which settles 1,234")
    add("--delimiter", metavar="NAME", help=f"{', '.join(DELIMITERS)} or one character")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1250")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--missing", action="append", metavar="TEXT", help="a missing-value marker, or COL=TEXT; repeatable")
    add("--not-missing", action="append", metavar="TEXT", help="a value to keep, or COL=TEXT; repeatable")
    add("--keep-totals", action="store_const", const=True, help="count rows of totals as samples")
    add("--below-limit", choices=CHOICES["below_limit"], help="what '<0.5' counts as (default: half)")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {field.name: getattr(args, field.name, None) for field in fields(ReadOptions)}
    return {name: value for name, value in given.items() if value is not None}


@contextmanager
def naming_the_flag() -> Iterator[None]:
    try:
        yield
    except AmbiguousInput as doubt:
        raise InputError(doubt.with_remedy(f"--{doubt.option.replace('_', '-')} {{value}}")) from doubt


def table_from_arguments(path: str, args: argparse.Namespace) -> Table:
    named = [name for role in SINGLE_ROLES if (name := getattr(args, role, None))]
    labels, test = getattr(args, "labels", None), getattr(args, "test", None)
    ignore = getattr(args, "ignore", ())
    with naming_the_flag():
        return read_table(
            path, labels=labels, test=test, expect=named, ignore=ignore, **reading_options(args)
        )


def add_role_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns and classes (guessed unless given)")
    add = group.add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--label", metavar="COL", help="the column to predict")
    add("--task", choices=tuple(TASKS), help="default: told from the label and the columns beside it")
    add("--event", metavar="COL", help="whether the label, a time, ended in the event or was censored")
    add("--log-label", action="store_true", help="fit the logarithm of a skewed numeric label")
    add("--id", metavar="COL", help="the column that names the samples")
    add("--subject", metavar="COL", help="rows that share this value stay in one fold")
    switch_off: dict[str, Any] = {"action": "store_const", "const": False}
    add("--no-subject", dest="subject", help="every row is a subject of its own", **switch_off)
    add("--order", metavar="COL", help="a date or time: each fold tests on later rows")
    add("--no-order", dest="order", help="folds that ignore time", **switch_off)
    add("--frequency", metavar="COL", help="how many rows each row stands for")
    add("--split", metavar="COL", help="a column of train and test")
    add("--batch", metavar="COL", help="the run, plate or site: no feature, and checked against the label")
    add("--leave-batch-out", action="store_true", help="each fold tests on one batch")
    add("--normalise", choices=get_args(Normalise), help="put each sample on one scale (default: none)")
    add("--normalise-columns", nargs="+", metavar="COL", help="which (default: the table's measurements)")
    add("--drop-repeats", action="store_true", help="leave out rows that equal an earlier row")
    add("--ignore", metavar="COL", help="a column to leave out; repeatable", **many)
    add("--feature", metavar="COL", help="use a column that was left out; repeatable", **many)
    add("--as-number", metavar="COL", help="read text or dates as numbers; repeatable", **many)
    add("--as-category", metavar="COL", help="read numbers as categories; repeatable", **many)
    add(
        "--positive",
        metavar="CLASS",
        help="the positive one of two classes, or the value that means the event",
    )
    add("--threshold", type=_finite, metavar="X", help="cut a numeric label: below X, and X or more")
    add("--merge-class", nargs=2, metavar=("CLASS", "INTO"), help="count as another; repeatable", **many)
    add("--drop-class", metavar="CLASS", help="leave out its rows; repeatable", **many)
    add("--exact-labels", action="store_true", help="keep 'Case' and 'case.' as different classes")


def _finite(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a number, such as 2.5")


def roles_from_arguments(args: argparse.Namespace, base: Roles) -> Roles:
    """`base` with what the flags say."""
    singles = {role: name for role in SINGLE_ROLES if (name := getattr(args, role))}
    named = [*singles.values(), *set(args.ignore), *set(args.feature)]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise InputError(f"The column {twice!r} is given two roles. Leave out one of the flags.")
    roles = with_role(with_role(base, args.ignore, "ignored"), args.feature, "feature")
    for role, name in singles.items():
        roles = with_role(roles, [name], role)
    roles = with_kind(with_kind(roles, args.as_number, "number"), args.as_category, "category")
    return replace(
        roles,
        subject=False if args.subject is False else roles.subject,
        order=False if args.order is False else roles.order,
        task=args.task or roles.task,
        log_label=roles.log_label or args.log_label,
        positive=roles.positive if args.positive is None else args.positive,
        threshold=roles.threshold if args.threshold is None else args.threshold,
        merged=(*roles.merged, *map(tuple, args.merge_class)),
        dropped=(*roles.dropped, *args.drop_class),
        merge_spellings=roles.merge_spellings and not args.exact_labels,
        leave_batch_out=roles.leave_batch_out or args.leave_batch_out,
        normalise=args.normalise or roles.normalise,
        normalised=tuple(args.normalise_columns or roles.normalised),
        drop_repeats=roles.drop_repeats or args.drop_repeats,
    )

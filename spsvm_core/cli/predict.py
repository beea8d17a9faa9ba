"""`spsvm predict`: apply a model file to new rows."""

import argparse
import os
import sys

from spsvm_core.cli.reading import add_reading_arguments, naming_the_flag, reading_options
from spsvm_core.cli.terminal import printable
from spsvm_core.files.files import require_outputs, write_whole
from spsvm_core.files.predictions import PredictedTable
from spsvm_core.files.saved_model import load_model
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.render.terminal import terminal_lines
from spsvm_core.summary.task import summary_of
from spsvm_core.wording import counted, quoted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model file")
    parser.add_argument("file", metavar="FILE", help="a table with the model's columns")
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="default: standard output")
    parser.add_argument(
        "--explain", metavar="ID", help="also show what each feature contributed for this ID or row number"
    )
    parser.add_argument("--horizon", type=float, metavar="T", help="survival: give the risk by this time")
    add_reading_arguments(parser, training=False)


def execute(args: argparse.Namespace) -> None:
    require_outputs([args.output] if args.output else [], [args.model, args.file])
    model = load_model(args.model)
    with naming_the_flag():
        predictions = model.predict_table(args.file, args.horizon, **reading_options(args))
    lines = [*_summary(predictions), *(f"Note: {note}" for note in predictions.notes)]
    if args.explain is not None:
        lines += _explanation(predictions, args.explain)
    data = csv_bytes(predictions.frame)
    if args.output:
        write_whole({args.output: data})
    else:
        _print_table(data.decode("utf-8-sig"))
    # Standard output is for the table, unless that went to a file.
    print("\n".join(map(printable, lines)), file=sys.stdout if args.output else sys.stderr)


def _print_table(text: str) -> None:
    lines = text.split("\r\n")
    try:
        sys.stdout.write("\n".join(map(printable, lines) if sys.stdout.isatty() else lines))
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`; Python would complain again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _summary(predictions: PredictedTable) -> list[str]:
    lines = list(filter(None, [predictions.summary, predictions.about]))
    if labelled := predictions.labelled:
        lines.append(f"On the {counted(len(labelled.y), 'labelled row')}:")
        words, prevalence = summary_of(predictions.task), predictions.analysis.choice.prevalence
        lines += terminal_lines(words.performance(labelled, predictions.measure, prevalence, charts=False))
    if (confusion := predictions.confusion) is not None:
        lines += confusion.rename_axis(columns="true ↓ predicted →").to_string().splitlines()
    return lines


def _explanation(predictions: PredictedTable, name: str) -> list[str]:
    row = predictions.row_named(name)
    first, second = map(quoted, predictions.sides(row))
    heading = f"Sample {quoted(name)}: + counts for {first}, − for {second}"
    return [
        heading,
        *(f"  {part:+10.4f}  {feature}" for feature, part in predictions.contributions(row).items()),
    ]

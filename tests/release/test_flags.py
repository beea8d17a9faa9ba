"""Every released flag. `a|b` lists a flag's values, and `...` marks one that can be repeated."""

from argparse import ArgumentParser
from unittest import mock

import pytest

from spsvm_core.cli.main import main

READING = """
    --sheet NAME, --samples-in rows|columns, --decimal point|comma, --encoding NAME, --header, --no-header,
    --delimiter tab|semicolon|bar|comma|space|:, --skip-rows 1, --missing TEXT ..., --not-missing TEXT ...,
    --below-limit half|limit|missing, --long SAMPLE FEATURE VALUE, --wide"""
ANALYSING = f"""{READING},
    --labels FILE, --labels-sheet NAME, --join-on COL, --test FILE, --data FILE,
    --label COL, --id COL, --subject COL, --split COL, --ignore COL ..., --feature COL ...,
    --as-number COL ..., --as-category COL ..., --positive CLASS, --threshold 0.5,
    --merge-class CLASS INTO ..., --drop-class CLASS ..., --exact-labels,
    --groups FILE, --ungrouped alone|together|drop, --always-keep COL ..., --norm 1|2, --seed 1,
    --settings FILE, --jobs 2|-1, --scheduler ADDRESS, --keep 3, --nested, --json,
    --batch COL, --leave-batch-out, --normalise none|cpm|median|clr, --normalise-columns COL COL,
    --drop-repeats, --task classification|regression, --log-label, --prices FILE, --spend 10,
    --refine, --no-refine, --effects auto|straight"""
METHODS = "nu-sp-svm|l1-svm|dr-svm|svm-rfe|l1-logistic|f-test|r-svm|r-svm-plus-mu|r-svm-plus|rmm|l2-svm"
FLAGS = {
    "": "FILE, --host HOST, --port 8000, --no-browser, --allow-host NAME ...",
    "fit FILE": f"""{ANALYSING},
        --method {METHODS}, --nu 0.5, --tune quick|wide|paper, --permutations 9, --resamples 9,
        --model OUT, --report OUT, --tables FOLDER, --script OUT, --project OUT, --without-data,
        --method lasso|elastic-net|svr-rfe|svr, --panel NAME NAME, --prespecified, --no-prespecified,
        --learning-curve, --miss-cost CLASS 5 ..., --sensitivity 0.9, --workbook OUT""",
    "predict MODEL FILE": f"{READING}, -o OUT, --output OUT, --explain ID",
    "compare FILE": f"""{ANALYSING},
        --method {METHODS}|nu-sp-svm-1|nu-sp-svm-2|nu-sp-svm-refined|random-forest ...,
        --significance corrected-t|t|mcnemar""",
    "reproduce orange": "--data DIR, --runs 2, --full, --only CASE ..., --output OUT, --jobs 2|-1, --stored",
    "reproduce": "orange|uci|dexter|adult|multiclass|radius|microarray|kernels",
}


def parser_of(command):
    with (
        mock.patch.object(ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse_args,
        pytest.raises(SystemExit),
    ):
        main(command)
    return parse_args.call_args.args[0]


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_accepted(command):
    words = command.split()
    parse = parser_of(words[:1]).parse_args
    for usage in FLAGS[command].split(","):
        *flag, values = usage.removesuffix("...").split()
        for value in values.split("|"):
            once = parse([*words[1:], *flag, value])
            if usage.endswith("..."):
                assert parse([*words[1:], *flag, value, *flag, value]) != once, usage


@pytest.mark.parametrize(
    "command", ["--version", "-h", "--help", "fit -h", "predict -h", "compare -h", "reproduce -h"]
)
def test_help_and_version_are_printed(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(command.split())
    assert stopped.value.code == 0 and "spsvm" in capsys.readouterr().out


def test_bad_input_exits_with_2():
    assert main(["fit"]) == 2

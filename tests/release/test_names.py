"""A call that a release accepted means the same now. names.txt lists the names; the rest is listed here."""

import inspect
import re
from inspect import Parameter
from pathlib import Path

import pandas as pd
import pytest

import spsvm_core as sp
from tests.release.record import INPUTS, RECORDED

LISTED = re.findall(
    r"^(\w+)(\(.*\))\n((?: .*\n)*)", Path(__file__).with_name("names.txt").read_text("utf-8"), re.MULTILINE
)
STORED = RECORDED / "3653c0c"
# fmt: off
SETTINGS = {
    "roles": {
        "label": None, "id": None, "subject": None, "split": None, "ignored": (), "features": (),
        "numbers": (), "categories": (), "positive": None, "threshold": None, "merged": (), "dropped": (),
        "merge_spellings": True,
    },
    "preprocessing": {
        "impute": "median", "log": (), "scaling": "standard", "encoding": "onehot", "rare_below": 3,
        "missing_level": True, "degree": 1,
    },
    "groups": {
        "groups": (), "always_keep": (), "excluded": (), "enabled": True, "ungrouped": "alone",
        "weighting": "none",
    },
    "model": {
        "method": "nu-sp-svm", "norm": None, "C": None, "C_prime": None, "multiclass": "joint", "fill": True,
        "refit": True, "class_weight": "auto", "solver": "auto", "radius": "pairwise",
        "outlier_fraction": 0.0, "kernel": None, "kernel_degree": 2, "kernel_gamma": None,
        "output_bound": 10.0,
    },
    "choice": {
        "keep": None, "nu": None, "at": None, "measure": "auto", "at_most": None,
        "chosen_by": "plan", "score_threshold": 0.0,
    },
    "search": {"tune": "off", "norms": (1, 2), "tuned": False},
    "checks": {"nested": False, "permutations": 0, "resamples": 0},
}
READING_OPTIONS = {
    "sheet": None, "labels_sheet": None, "join_on": None, "encoding": None, "delimiter": None,
    "decimal": None, "header": None, "skip_rows": None, "samples_in": None, "missing": (), "not_missing": (),
    "below_limit": "half",
}
# fmt: on


def breaks(released, function):
    """How the function fails callers of the signature that `released` spells out."""
    then = inspect.signature(eval(f"lambda {released[1:-1]}: None")).parameters
    now = inspect.signature(function).parameters
    for place, (name, old) in enumerate(then.items()):
        if old.kind is Parameter.VAR_KEYWORD:  # its keywords have tests of their own
            continue
        new = now.get(name)
        if new is None or new.kind is Parameter.POSITIONAL_ONLY:
            yield f"{name} is gone"
        elif old.kind is Parameter.POSITIONAL_OR_KEYWORD and (new.kind, list(now).index(name)) != (
            old.kind,
            place,
        ):
            yield f"{name} has moved"
        elif old.default not in (Parameter.empty, new.default):
            yield f"{name} has another default"
    for name, new in now.items():
        is_optional = new.default is not Parameter.empty or new.kind in (new.VAR_KEYWORD, new.VAR_POSITIONAL)
        if name not in then and not is_optional:
            yield f"{name} is new and required"


def returned_by(name):
    frame = pd.read_csv(INPUTS / "wide.csv")
    X, y = frame.iloc[:, :4], frame["label"]
    function = getattr(sp, name)
    special = {
        "Analysis": function,
        "BudgetRegressor": lambda: function(2).fit(X, frame["m9"]),
        "NuSPSVCCV": lambda: function([0.5], Cs=[1], norms=[2], cv=2).fit(X, y),
        "RSVCPlusCV": lambda: function(Cs=[1], lams=[1], cv=2).fit(X, y),
        "load_example": lambda: function("orange"),
        "load_model": lambda: function(STORED / "plain.json"),
        "load_project": lambda: function(STORED / "plain.spsvm"),
        "nu_path": lambda: function(sp.NuSPSVC(), X, y),
        "radius_bounds": lambda: function(X),
        "read_groups": lambda: function(INPUTS / "groups.csv"),
        "read_table": lambda: function(frame),
        "run": lambda: function(frame, sp.Analysis(keep=1)),
    }
    return special[name]() if name in special else function().fit(X, y)


@pytest.mark.parametrize(("name", "arguments", "members"), LISTED, ids=[name for name, *_ in LISTED])
def test_a_name_keeps_its_arguments_and_what_it_returns(name, arguments, members):
    assert name in sp.__all__
    assert list(breaks(arguments, getattr(sp, name))) == []
    returned = returned_by(name) if members else None
    for member, arguments in re.findall(r"(\w+)(\(.*\))?", members):
        found = getattr(returned, member)
        assert not arguments or list(breaks(arguments, found)) == [], member


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b=1, c=2, d=3: 0, []),
        (lambda a, b=1: 0, ["c is gone"]),
        (lambda a, *, b=1, c=2: 0, ["b has moved"]),
        (lambda a, b=1, *, c=3, d: 0, ["c has another default", "d is new and required"]),
    ],
)
def test_a_break_is_noticed(function, expected):
    assert list(breaks("(a, b=1, *, c=2)", function)) == expected


def test_bad_input_raises_a_value_error():
    assert "InputError" in sp.__all__ and issubclass(sp.InputError, ValueError)


@pytest.mark.parametrize("section", SETTINGS)
def test_a_setting_keeps_its_name_section_and_default(section):
    defaults, analysis = SETTINGS[section], sp.Analysis()
    assert {name: getattr(getattr(analysis, section), name) for name in defaults} == defaults
    assert sp.Analysis(**{section: defaults}) == analysis
    assert section == "groups" or sp.Analysis(**defaults) == analysis


def test_the_folds_keep_their_defaults():
    assert sp.Analysis(folds=5, repeats=1, seed=0) == sp.Analysis()


def test_reading_keeps_its_options_and_predictions_their_attributes():
    new = INPUTS / "new.csv"
    assert sp.read_table(new, **READING_OPTIONS).frame.equals(sp.read_table(new).frame)
    predictions = sp.load_model(STORED / "plain.json").predict_table(new, **READING_OPTIONS)
    assert all(hasattr(predictions, name) for name in ("frame", "notes", "error", "confusion"))
    assert list(breaks("(row)", predictions.contributions)) == []


@pytest.mark.parametrize(
    ("name", "n_rows"),
    [
        ("wdbc", 569),
        ("ionosphere", 351),
        ("spambase", 4601),
        ("abalone", 4177),
        ("adult", 48842),
        ("digits", 5620),
        ("orange", 200),
        ("waveform", 1000),
        ("expression", 120),
    ],
)
def test_an_example_keeps_its_name(name, n_rows):
    assert sp.load_example(name).n_rows == n_rows

import inspect
from collections import Counter
from dataclasses import fields
from pathlib import Path

import pytest

from spsvm_core import Analysis, InputError
from spsvm_core.analysis.settings import PARTS
from spsvm_core.groups import Group, GroupSet

FULL = Analysis(
    label="diagnosis",
    ignored=["batch"],
    scaling="robust",
    log=["CRP"],
    groups=GroupSet((Group("lipids", ("APOE", "ALB")),), always_keep=("age",)),
    norm=1,
    C=20,
    C_prime=0.5,
    fill=False,
    keep=3,
    rule="min",
    folds=4,
    repeats=2,
    seed=7,
)


def test_version_1_settings_open_whole():
    assert Analysis.from_json((Path(__file__).parent / "settings_v1.json").read_bytes()) == FULL.replace(
        refine=False, effects="curved"
    )


def test_version_2_settings_open_whole():
    stored = (Path(__file__).parent / "settings_v2.json").read_bytes()
    assert Analysis.from_json(stored) == FULL.replace(refine=True, effects="straight", top_up=True)


@pytest.mark.parametrize("version", [1, 2])
def test_what_a_stored_file_leaves_out_is_what_it_was(version):
    stored = Analysis.from_json(f'{{"version": {version}, "keep": 3}}')
    assert stored == Analysis(keep=3, refine=False, effects="curved", rule="one-se")


def test_a_file_with_no_version_takes_the_defaults_of_today():
    assert Analysis.from_json('{"keep": 3}') == Analysis(keep=3, refine=True)


@pytest.mark.parametrize(
    ("analysis", "refines"),
    [
        (Analysis(), True),
        (Analysis(method="f-test"), False),
        (Analysis(model={"method": "f-test"}), False),
        (Analysis(method="f-test", refine=True), True),
        (Analysis(method="f-test", refine=True).replace(method="l1-svm"), True),
        (Analysis(method="f-test").replace(method="nu-sp-svm"), True),
        (Analysis(refine=False).replace(method="nu-sp-svm", C=2), False),
        (Analysis(refit=False), False),
        (Analysis(refit=False).replace(refit=True), False),
        (Analysis(multiclass="per_class"), False),
    ],
)
def test_our_method_is_refined_unless_another_model_is_asked_for(analysis, refines):
    assert analysis.model.refine is refines
    assert Analysis.from_json(analysis.to_json()) == analysis


def test_always_kept_columns_go_to_the_groups():
    kept = Analysis(groups=GroupSet(always_keep=("age",)))
    assert Analysis(always_keep=["age"]) == Analysis(always_keep="age") == kept


def test_json_round_trip_gives_the_same_cache_key():
    assert {FULL: "found"}[Analysis.from_json(FULL.to_json())] == "found"


def test_each_setting_has_a_name_of_its_own():
    names = Counter(field.name for kind in (Analysis, *PARTS.values()) for field in fields(kind))
    assert [name for name, count in names.items() if count > 1] == []


def test_replace_changes_one_setting_and_a_new_position_replaces_the_old():
    moved = FULL.replace(nu=0.5)
    assert (moved.choice.keep, moved.choice.nu, moved.choice.rule) == (None, 0.5, "min")
    assert moved.replace(keep=3) == FULL


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a settings file"),
        ('{"format": "spsvm-model"}', "not a settings file"),
        ('{"version": 4}', "Upgrade"),
        ('{"fold": 3}', "no setting called 'fold'"),
        ('{"self": 3}', "no setting called 'self'"),
        ('{"model": {"nrom": 1}}', "model.nrom"),
        ('{"model": {"nrom": 1}, "C": 2}', "model.nrom"),
        ('{"model": {"norm": 3}}', "model.norm"),
        ('{"model": {"C": NaN}}', "C must be between"),
        ('{"folds": 1}', "folds must be between 2"),
        ('{"choice": {"keep": 2, "nu": 0.5}}', "only one of"),
    ],
)
def test_bad_settings_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        Analysis.from_json(text)


def test_help_and_editors_are_shown_every_keyword():
    names = {field.name for kind in (Analysis, *PARTS.values()) for field in fields(kind)}
    shown = inspect.signature(Analysis).parameters
    assert shown.keys() == names | {"prices", "always_keep"}  # which the groups hold
    assert Analysis(**{name: parameter.default for name, parameter in shown.items()}) == Analysis()

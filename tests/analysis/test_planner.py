from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis
from spsvm_core.analysis.comparison import Comparison, common_analysis, plan_comparison
from spsvm_core.analysis.planner import CHECKS, Planner
from spsvm_core.analysis.settings import PARTS
from spsvm_core.analysis.setup import set_up
from spsvm_core.groups import GroupSet
from spsvm_core.tables import Table, make_dataset

ALL = {"exploration", "tuning", *CHECKS}
SEARCHES = {"tuning", "nested", "permutation_test"}
BASE = Analysis(
    label="y",
    refine=False,
    nested=True,
    permutations=3,
    resamples=4,
    learning_curve=True,
    groups=GroupSet(always_keep=("a",)),
)
# For each setting, another value and the plans whose results that can change.
CHANGES = {
    "label": ("other", ALL),
    "id": ("code", ALL),
    "subject": ("code", ALL),
    "ignored": (("b",), ALL),
    "features": (("flat",), ALL),
    "numbers": (("mixed",), ALL),
    "categories": (("code",), ALL),
    "positive": ("0", ALL),
    "threshold": (0.5, ALL),
    "merged": ((("1", "renamed"),), ALL),
    "impute": ("mean", ALL),
    "log": (("b",), ALL),
    "scaling": ("robust", ALL),
    "encoding": ("binary", ALL),
    "rare_below": (9, ALL),
    "missing_level": (False, ALL),
    "degree": (2, ALL),
    "groups": (GroupSet(always_keep=("b",)), ALL),
    "method": ("f-test", ALL),
    "norm": (1, ALL),
    "C": (7.0, ALL),
    "C_prime": (7.0, ALL),
    "multiclass": ("per_class", ALL),
    "fill": (False, ALL),
    "refit": (False, ALL - {"stability"}),
    "refine": (True, ALL),
    "effects": ("straight", ALL),
    "class_weight": ("balanced", ALL),
    "solver": ("piqp", ALL),
    "radius": ("exact", ALL),
    "outlier_fraction": (0.1, ALL),
    "kernel": ("rbf", ALL),
    "kernel_degree": (3, ALL),
    "kernel_gamma": (2.0, ALL),
    "output_bound": (3.0, ALL),
    "miss_costs": ({"1": 5}, ALL),
    "sensitivity": (0.8, ALL),
    "keep": (2, SEARCHES),
    "nu": (0.41, ALL),
    "measure": ("balanced", SEARCHES),
    "at_most": (2, SEARCHES),
    "tune": ("quick", SEARCHES),
    "permutations": (9, {"permutation_test"}),
    "resamples": (9, {"stability"}),
    "folds": (3, ALL - {"stability"}),
    "repeats": (2, ALL - {"stability", "permutation_test"}),
    "seed": (1, ALL),
}
ONLY_READ = {"rule": "min", "score_threshold": 0.5, "prevalence": 0.1, "chosen_by": "eye", "tuned": True}
ONLY_READ |= {"picked_from": 3, "changed_since": True, "prespecified": True}
# These need another base to have an effect.
WITH_OTHERS = {
    "at": ({"method": "l2-svm"}, 0.37, "exploration"),
    "norms": ({"tune": "quick"}, (1,), "tuning"),
    "task": ({}, "regression", "exploration"),
    "log_label": ({"label": "c"}, True, "exploration"),
    "dropped": ({"label": "three"}, ("2",), "exploration"),
    "merge_spellings": ({"label": "spelt"}, False, "exploration"),
    "batch": ({"batch": "other", "leave_batch_out": True}, "three", "exploration"),
    "leave_batch_out": ({"batch": "three"}, True, "exploration"),
    "normalise": ({}, "cpm", "exploration"),
    "normalised": ({"normalise": "cpm"}, ("a", "b"), "exploration"),
    "drop_repeats": (
        {"ignored": ("b", "c", "code", "mixed"), "groups": GroupSet(), "id": "a"},
        True,
        "exploration",
    ),
    "split": ({"features": ("part",)}, "part", "exploration"),
    "top_up": ({"C": 2.0}, True, "exploration"),
    "spend": (
        {
            "prices": dict.fromkeys(
                ["a", "b", "c", "other", "three", "spelt", "code", "part", "flat", "mixed"], 2
            )
        },
        3,
        "exploration",
    ),
    "order": ({}, "code", "exploration"),
    "frequency": ({}, "three", "exploration"),
    "event": ({"label": "c"}, "y", "exploration"),
    "panel": ({"tune": "off"}, ("b",), "exploration"),
    "nested": ({}, False, "nested"),
    "learning_curve": ({}, False, "learning_curve"),
}


def table():
    rng, rows = np.random.default_rng(0), np.arange(48)
    frame = pd.DataFrame(rng.random((48, 3)), columns=list("abc"))
    return Table.from_frame(
        frame.assign(
            y=rows % 2,
            other=rows // 3 % 2,
            three=rows % 3,
            spelt=np.array(["yes", "Yes", "no"])[rng.integers(3, size=48)],
            code=rows // 2 * 1.5,
            part=np.where(rows % 8 < 2, "test", "train"),
            flat=1.0,
            mixed=[*map(str, rng.integers(5, size=30)), *["high"] * 18],
        )
    )


def keys(analysis, source=None):
    dataset = make_dataset(source or table(), analysis.roles)
    planner = Planner(dataset, set_up(dataset, analysis), analysis)
    plans = {"exploration": planner.exploration(), "tuning": planner.tuning()}
    return {
        name: plan and plan.key
        for name, plan in (plans | {name: planner.check(name) for name in CHECKS}).items()
    }


@pytest.fixture(scope="module")
def usual():
    return keys(BASE)


def test_every_setting_is_tried_here():
    names = {field.name for kind in (Analysis, *PARTS.values()) for field in fields(kind)} - PARTS.keys()
    assert names == {*CHANGES, *ONLY_READ, *WITH_OTHERS, "horizon"}


@pytest.mark.parametrize("name", CHANGES)
def test_a_setting_that_changes_a_result_changes_its_key(usual, name):
    value, affected = CHANGES[name]
    assert {
        plan for plan, key in keys(BASE.replace(**{name: value})).items() if key != usual[plan]
    } >= affected


@pytest.mark.parametrize("name", WITH_OTHERS)
def test_so_do_those_that_depend_on_others(name):
    others, value, plan = WITH_OTHERS[name]
    assert keys(BASE.replace(**others))[plan] != keys(BASE.replace(**others | {name: value}))[plan]


def test_moving_the_horizon_starts_no_work():
    cohort = BASE.replace(label="c", event="y")
    assert keys(cohort.replace(horizon=0.3)) == keys(cohort)


def test_reading_a_result_differently_or_moving_the_slider_starts_no_work(usual):
    assert keys(BASE.replace(**ONLY_READ)) == keys(BASE.replace(keep=2, chosen_by="eye")) == usual


def test_one_changed_cell_changes_every_key(usual):
    frame = table().frame.copy()
    frame.loc[5, "c"] += 1e-9
    assert not set(keys(BASE, Table.from_frame(frame)).values()) & set(usual.values())


def test_a_comparisons_key_follows_its_work():
    dataset = make_dataset(table(), BASE.roles)

    def key(analysis=BASE, **settings):
        setup = set_up(dataset, common_analysis(analysis))
        return plan_comparison(dataset, setup, Comparison(**settings), analysis.seed).key

    others = [
        key(nested=True),
        key(keep=6),
        key(methods=("f-test",)),
        key(BASE.replace(C=9.0)),
        key(BASE.replace(seed=1)),
    ]
    assert key() == key(keep=2, test="mcnemar") and len({key(), *others}) == 6

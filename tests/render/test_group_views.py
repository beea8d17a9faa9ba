import json

import numpy as np
import pytest

from spsvm_core import Analysis, run
from spsvm_core.analysis.assessment import assess
from spsvm_core.examples import EXAMPLES
from spsvm_core.groups import GroupSet
from spsvm_core.groups.correlation import correlation_tree
from spsvm_core.render.groups.dendrogram import THRESHOLDS, threshold_view
from spsvm_core.render.groups.effect import effect_view, tiles
from tests.support.samples import noise

MARKUP = '<a href="x">size</a>'
GROUPS = GroupSet.from_mapping(
    {MARKUP: ["length", "diameter", "height"], "flesh": ["height", "shucked_weight"]}
)


def view_of(exploration, before=None, edit=""):
    return effect_view(assess(Analysis(), exploration), before, edit)


@pytest.fixture(scope="module")
def abalone():
    return EXAMPLES["abalone"].load().frame[:150]


@pytest.fixture(scope="module")
def grouped(abalone):
    return run(abalone, Analysis(groups=GROUPS, folds=3)).with_whole_path().exploration


def test_shuffling_columns_and_members_changes_nothing_that_the_page_shows(abalone, grouped):
    shuffled = abalone.sample(frac=1, axis=1, random_state=0)
    reversed_groups = GroupSet.from_mapping(
        {group.name: group.members[::-1] for group in GROUPS.groups[::-1]}
    )
    other = (
        run(shuffled, Analysis(label="label", groups=reversed_groups, folds=3)).with_whole_path().exploration
    )
    assert view_of(other).to_plain() == view_of(grouped).to_plain()
    for first, second in zip(grouped.points, other.points, strict=True):
        np.testing.assert_array_equal(first.step.predictor.coef, second.step.predictor.coef)


def test_the_effect_compares_curves_by_columns_and_keeps_names_as_text(abalone, grouped):
    before = run(abalone, Analysis(folds=3)).with_whole_path().exploration
    view = view_of(grouped, before, f"Made {MARKUP}")
    stated = assess(Analysis(), grouped)
    assert view.readouts[1].values[stated.index] == f"{stated.estimate.value:.1%}"
    now, earlier = view.cells[0].charts[0].figure["data"]
    assert (earlier["x"][0], earlier["y"][0]) == (1, before.curve.error()[0])
    assert now["y"][0] == grouped.curve.error()[0]
    assert [sorted(names) for names in view.announced] == list(map(grouped.selected_names, range(6)))
    assert "<a" not in json.dumps(view.to_plain()["cells"])


def test_a_single_group_fills_the_map(abalone):
    everything = GroupSet.from_mapping({"all": abalone.columns})
    view = view_of(run(abalone, Analysis(groups=everything, folds=2)).with_whole_path().exploration)
    assert view.cells[1].charts[0].figure["data"][0]["text"] == ["all"]


def test_with_no_groups_there_is_no_map_and_no_row_for_what_is_never_selected():
    exploration = run(noise(0, 20, 100), Analysis(folds=2, refine=False)).with_whole_path().exploration
    view = view_of(exploration)
    ever = {name for index in range(len(exploration.points)) for name in exploration.selected_names(index)}
    assert [chart.tab for chart in view.cells[1].charts] == ["Entry"]
    assert {row.cells[0] for row in view.panels[0].rows[0]} == ever
    assert view.panels[0].footers == [f"{100 - len(ever)} others are never selected."]


def test_tiles_have_the_areas_asked_for():
    boxes = np.array(tiles([5, 1, 3, 1], (0, 0, 5, 2)))
    np.testing.assert_allclose((boxes[:, 2:] - boxes[:, :2]).prod(axis=1), [5, 1, 3, 1])


def test_the_threshold_slider_counts_the_groups_that_it_would_give(abalone):
    tree = correlation_tree(abalone, tuple(abalone))
    for threshold, label in zip(THRESHOLDS, threshold_view(tree).slider.labels, strict=True):
        groups = tree.groups(threshold)
        assert f": {len(groups)} group" in label
        assert f", {sum(len(group.members) for group in groups)} column" in label

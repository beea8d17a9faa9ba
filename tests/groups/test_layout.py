from dataclasses import replace

import pytest

from spsvm_core.errors import InputError
from spsvm_core.groups import Group, GroupSet, resolve, used_columns

SOURCES = ["a", "b", "colour", "colour", "d", "e"]
OVERLAPPING = GroupSet.from_mapping({"two": ["b", "colour"], "one": ["b", "a", "absent"]})


def test_groups_overlap_and_ungrouped_features_stand_alone_in_order_of_name():
    groups = resolve(OVERLAPPING, SOURCES).groups
    assert list(groups.items()) == [("d", [4]), ("e", [5]), ("one", [0, 1]), ("two", [1, 2, 3])]


def test_ungrouped_columns_can_form_one_group_or_be_left_out():
    assert resolve(replace(OVERLAPPING, ungrouped="together"), SOURCES).groups["Ungrouped columns"] == [4, 5]
    assert used_columns(replace(OVERLAPPING, ungrouped="drop"), ["e", "colour", "a"]) == ["colour", "a"]
    assert used_columns(GroupSet(ungrouped="drop"), ["a"]) == ["a"]


def test_switching_off_counts_features_again_but_keeps_the_marks():
    off = replace(OVERLAPPING, enabled=False, ungrouped="drop", always_keep=("a",), excluded=("e",))
    layout = resolve(off, SOURCES)
    assert (layout.groups, layout.always_keep) == ({"b": [1], "colour": [2, 3], "d": [4]}, [0])


def test_a_columns_mark_beats_a_kept_group_which_beats_a_free_one_which_beats_an_excluded_one():
    groups = (
        Group("kept", ("a", "b"), mark="keep"),
        Group("free", ("b", "colour")),
        Group("out", ("colour", "d", "e"), mark="exclude"),
    )
    group_set = GroupSet(groups, always_keep=("e",), excluded=("a",))
    layout = resolve(group_set, SOURCES)
    assert (layout.groups, layout.always_keep) == ({"free": [2, 3]}, [1, 5])
    assert used_columns(group_set, ["a", "b", "colour", "d", "e"]) == ["b", "colour", "e"]


def test_a_group_named_like_an_ungrouped_column_does_not_swallow_it():
    assert resolve(GroupSet.from_mapping({"a": ["b"]}), ["a", "b"]).groups == {"a": [1], "a (column)": [0]}


def test_weighting_evens_out_sizes_around_the_median():
    group_set = replace(GroupSet.from_mapping({"four": list("abcd")}), weighting="size")
    assert resolve(group_set, list("abcdef")).weights == {"e": 1, "f": 1, "four": 0.5}


def test_a_product_joins_the_groups_that_hold_both_its_inputs():
    inputs = {"a²": ("a",), "a × b": ("a", "b"), "a × d": ("a", "d")}
    layout = resolve(OVERLAPPING, ["a", "b", "d", *inputs], lambda source: inputs.get(source, (source,)))
    assert layout.groups == {"a × d": [5], "d": [2], "one": [0, 4, 3, 1], "two": [1]}


def test_a_group_with_no_column_is_reported():
    assert "'one'" in resolve(OVERLAPPING, ["colour"]).notes[0]


def test_two_groups_cannot_share_a_name():
    with pytest.raises(InputError, match="already a group called 'g'"):
        GroupSet((Group("g", ("a",)), Group("g", ("b",))))

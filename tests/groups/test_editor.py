import random

import pytest

from spsvm_core.groups import GroupSet
from spsvm_core.groups.editing import History, absent_names
from spsvm_core.groups.editor import Editor

COLUMNS = [*"abcdef", "mean radius", "x, y", "CRP"]
START = GroupSet.from_mapping({"g": ["a", "b"], "h": ["b", "c"]})


def numbered(*edits):
    return [{"id": str(i), "action": action, "arguments": given} for i, (action, given) in enumerate(edits)]


def after(*edits, start=START):
    editor = Editor(History(start))
    editor.serve(numbered(*edits), COLUMNS, {"preset": GroupSet.from_mapping({"g": ["f"], "h": ["c", "b"]})})
    return editor


def members(editor):
    return {group.name: "".join(group.members) for group in editor.history.present.groups}


@pytest.mark.parametrize(
    ("action", "arguments", "expected"),
    [
        ("create", {"name": " g ", "members": ["d"]}, {"g": "ab", "h": "bc", "g (2)": "d"}),
        ("rename", {"group": "g", "name": "k"}, {"k": "ab", "h": "bc"}),
        ("add", {"group": "g", "members": ["c", "a"]}, {"g": "abc", "h": "bc"}),
        ("move", {"group": "g", "members": ["c", "b"]}, {"g": "abc", "h": ""}),
        ("remove", {"group": "g", "members": ["b"]}, {"g": "a", "h": "bc"}),
        ("ungroup", {"members": ["b"]}, {"g": "a", "h": "c"}),
        ("split", {"group": "g", "members": ["b", "f"]}, {"g": "a", "g (2)": "b", "h": "bc"}),
        ("merge", {"groups": ["g", "h"]}, {"g + h": "abc"}),
        ("dissolve", {"groups": ["g"]}, {"h": "bc"}),
        ("forget", {"members": ["a", "b"]}, {"h": "c"}),
        ("accept", {"offer": "preset"}, {"g": "ab", "h": "bc", "g (2)": "f"}),
    ],
)
def test_each_edit(action, arguments, expected):
    assert members(after((action, arguments))) == expected


def test_a_column_has_one_mark_at_a_time():
    editor = after(
        ("mark_columns", {"members": ["a", "b"], "mark": "keep"}),
        ("mark_columns", {"members": ["b"], "mark": "exclude"}),
    )
    assert (editor.history.present.always_keep, editor.history.present.excluded) == (("a",), ("b",))


def test_an_edit_reaches_a_group_that_was_just_renamed_or_merged():
    editor = after(
        ("rename", {"group": "g", "name": "k"}),
        ("annotate", {"group": "g", "note": "late"}),
        ("merge", {"groups": ["g", "h"]}),
        ("add", {"group": "h", "members": ["f"]}),
    )
    assert members(editor) == {"k + h": "abcf"}
    assert editor.history.present.groups[0].note == "late"


def test_a_refused_edit_says_why_and_does_not_stop_the_next():
    editor = after(("rename", {"group": "g", "name": "h"}), ("dissolve", {"groups": ["h"]}))
    assert editor.replies["0"].refused
    assert "already a group called 'h'" in editor.replies["0"].text
    assert members(editor) == {"g": "ab"}


def test_pasted_names_are_split_around_the_tables_own():
    reply = after(("find", {"text": 'a b;"c"\nx, y\tcrp, mean radius\nmean radus'})).replies["0"]
    assert reply.found == ("a", "b", "c", "x, y", "CRP", "mean radius")
    assert "'crp' as 'CRP'" in reply.text
    assert "'mean radus' (near 'mean radius')" in reply.text


def test_names_that_a_new_table_lacks_are_listed():
    assert absent_names(GroupSet(START.groups, always_keep=("age",)), ["b", "c"]) == ["a", "age"]


@pytest.mark.parametrize("seed", range(10))
def test_resending_changes_nothing_and_every_edit_can_be_undone_and_redone(seed):
    rng = random.Random(seed)

    def edit():
        some, group = rng.sample(COLUMNS, 2), rng.choice("ghk")
        return rng.choice(
            [
                ("create", {"name": group, "members": some}),
                ("rename", {"group": group, "name": rng.choice("ghk")}),
                (rng.choice(["add", "move", "remove", "split"]), {"group": group, "members": some}),
                (rng.choice(["merge", "dissolve"]), {"groups": rng.sample("ghk", 2)}),
                ("switch", {"enabled": rng.random() < 0.5}),
                (rng.choice(["undo", "redo"]), {}),
            ]
        )

    edits = [edit() for _ in range(40)]
    editor = Editor(History(START))
    for sent in sorted([*rng.sample(range(40), 10), 40]):
        editor.serve(numbered(*edits[:sent]), COLUMNS, {})
    history, end = editor.history, after(*edits).history.present
    assert history.present == end != START
    steps = len(list(iter(history.undo, None)))
    assert history.present == START
    for _ in range(steps):
        history.redo()
    assert history.present == end


@pytest.mark.parametrize(("action", "groups"), [("merge", ["g", "h"]), ("dissolve", ["g"])])
@pytest.mark.parametrize(
    ("mark", "said"), [("exclude", "'a' is no longer excluded"), ("keep", "'a', 'b' are no")]
)
def test_an_edit_that_frees_marked_columns_names_them(action, groups, mark, said):
    editor = after(("mark_groups", {"groups": ["g"], "mark": mark}), (action, {"groups": groups}))
    assert said in editor.replies["1"].text


def test_a_price_outlasts_a_merge_with_a_group_that_has_none_and_its_loss_is_told():
    priced = ("price", {"groups": ["g"], "text": "30"})
    editor = after(priced, ("merge", {"groups": ["h", "g"], "name": "both"}))
    assert editor.history.present.price_list() == {"both": 30}
    assert "holds nothing for 'h'" in editor.replies["1"].text
    assert "price of 'g' went too" in after(priced, ("dissolve", {"groups": ["g"]})).replies["1"].text

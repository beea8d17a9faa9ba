"""Every renderer says what the summary says, and the summary says what was simulated."""

import json
from html import unescape

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, run
from spsvm_core.files.report import report_bytes, result_views
from spsvm_core.render.terminal import terminal_lines
from spsvm_core.summary import features
from spsvm_core.summary.blocks import Plots, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.methods_paragraph import methods_text
from spsvm_core.summary.pairs import pairs_section
from spsvm_core.summary.sections import features_section, summarise
from tests.support.samples import noise


@pytest.fixture(scope="module")
def frame():
    """Simulated. x0 and x2 tell the label, x1 is nearly a copy of x0, and a sixth of the rows are "b"."""
    rng, frame = np.random.default_rng(0), noise(0, 300, 5)
    frame["x1"] = frame.x0 + 0.02 * frame.x1
    return frame.assign(label=np.where(2 * frame.x0 + 2 * frame.x2 + rng.logistic(size=300) > 3, "b", "a"))


@pytest.fixture(scope="module")
def result(frame):
    return run(frame, Analysis(folds=3, class_weight="none")).with_whole_path()


def test_one_figure_leads_everywhere(result):
    printed = json.loads(json.dumps(result.to_dict()))
    value, low, high = (f"{end:.1%}" for end in printed["report"]["error"].values())
    stated = f"{value} (95% interval {low} to {high})"
    assert next(iter(printed)) == "report"
    assert terminal_lines(summarise(result, detail="brief"))[0].endswith(stated)
    assert stated in result.verdict and stated in methods_text(result)[0]
    assert [view.readouts[1].values[result.index] for view in result_views(result)] == [value] * 2
    for page in (report_bytes(result).decode(), unescape(result._repr_html_())):
        body = page[page.index("<body") :]
        assert body.index(f'"verdict-number">{value}<') < body.index('id="view"')


def test_places_and_stand_ins_are_the_same_everywhere(frame, result):
    printed, places = result.to_dict(), result.places.set_index("feature")
    (twin,) = {"x0", "x1"}.intersection(printed["clear"])
    (other,) = {"x0", "x1"} - {twin}
    assert printed["stand_ins"] == {twin: [other], "x2": []} == places.stand_ins[places.clear].to_dict()
    assert f"or equally {other}" in "\n".join(terminal_lines(summarise(result, detail="brief")))
    assert f"<td>or equally {other}</td>" in report_bytes(result).decode()
    steps = result_views(result)[0].cells[1].rows
    assert {row.cells[0]: row.note for row in steps[result.index]} == {
        twin: f"or equally {other}",
        "x2": None,
    }
    assert [row.cells[1] for row in steps[3]] == ["clear"] * 2 + ["could be chance"] * 2


def test_mistakes_are_counted_on_every_row_and_not_on_the_evened_sample(result, monkeypatch):
    monkeypatch.setattr(features, "MOST_ROWS", 60)
    section = features_section(result, features.features_of(result))
    said = " ".join(block.text for block in section.blocks if isinstance(block, Text))
    assert f"misjudged {round(300 * result.cv_error)} of 300 rows" in said and "mislabelled" not in said


def test_what_the_list_adds_to_kept_columns_is_said_with_its_interval(frame):
    result = run(frame, Analysis(folds=3, always_keep=["x3"], prespecified=True))
    gain = result.to_dict()["added_value"]["auc"]
    said = "\n".join(terminal_lines(summarise(result, detail="brief")))
    assert gain["low"] > 0 and f"gains {gain['value']:.3f} in AUC (95% interval {gain['low']:.3f}" in said
    idle = run(frame.drop(columns=["x0", "x1"]), result.analysis.replace(always_keep=["x2"]))
    assert idle.to_dict()["answer"].startswith("Nothing was found that adds")


def test_nothing_is_claimed_of_how_a_panel_or_a_given_budget_came_about(frame):
    panel = run(frame, Analysis(folds=2, panel=["x0", "x3"], prespecified=False))
    page = report_bytes(panel).decode()
    text = page[page.index("<body") : page.index("</script>")]
    assert "2 of 2" not in text and "by an algorithm" not in text and "earlier selection" in text
    assert panel.weights["share of folds"].isna().all()
    given = run(frame, Analysis(folds=2, keep=2))
    assert "in advance" not in " ".join(
        [*terminal_lines(summarise(given, detail="brief")), methods_text(given)[0]]
    )


def test_the_methods_paragraph_is_short_and_leaves_out_what_did_not_happen(result):
    paragraph = methods_text(result)[0]
    assert len(paragraph.split()) < 140
    assert not any(word in paragraph.lower() for word in ("missing", "categories", "outliers", "interaction"))


@pytest.mark.parametrize(
    ("effect", "said", "chart"),
    [
        (lambda f: f.dose * (f.arm == "drug"), "where 'arm' is 'drug', and hardly at all", "scatter"),
        (
            lambda f: f.dose * np.where(f.arm == "drug", 1, -1),
            "effect of 'dose' reverses with 'arm'",
            "scatter",
        ),
        (
            lambda f: f.dose * np.where(f.arm == "drug", 3, 1),
            "where 'arm' is 'drug', and by +",
            "scatter",
        ),
        (lambda f: f.dose * f.age, "reverses", "heatmap"),
    ],
)
def test_a_pair_is_drawn_and_said_as_it_was_simulated(effect, said, chart):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["dose", "age"])
    frame["arm"] = rng.choice(["drug", "placebo"], 300)
    result = run(
        frame.assign(y=effect(frame) + 0.2 * rng.normal(size=300)), Analysis(label="y", keep=2, folds=2)
    )
    sentence, plots, _ = pairs_section(features.features_of(result)).blocks
    assert said in sentence.items[0] and isinstance(plots, Plots)
    assert plots.figures["pair-1"]["data"][0]["type"] == chart
    is_turned = result.places.set_index("feature").direction["dose"].startswith("depends on")
    assert is_turned == ("reverses" in said)


def test_each_class_that_a_chart_can_show_has_its_own_colour():
    assert len({style.class_colour(k) for k in range(12)}) == 12

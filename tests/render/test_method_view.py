import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis
from spsvm_core.analysis.assessment import assess
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.setup import set_up
from spsvm_core.examples import EXAMPLES
from spsvm_core.examples.generators import waveform
from spsvm_core.groups import Group, GroupSet
from spsvm_core.render.method_view import method_view
from spsvm_core.runtime.plan import execute
from spsvm_core.summary.charts.style import plot_text
from spsvm_core.tables import Table, make_dataset


def explored(table, steps=None, **settings):
    dataset = make_dataset(table)
    setup = set_up(dataset, Analysis(folds=2, **{"refine": False} | settings))
    return execute(plan_exploration(dataset, replace(setup, grid=setup.grid[:steps])))


def view_of(table, steps=None, true_features=None, **settings):
    return method_view(
        assess(Analysis(folds=2, **settings), explored(table, steps, **settings)), true_features
    )


def simulated(columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40, columns))).add_prefix("g")
    frame["g1"] += 4 * (np.arange(40) % 2)
    return Table.from_frame(frame.assign(label=["a", "b"] * 20))


@pytest.fixture(scope="module")
def wdbc():
    return EXAMPLES["wdbc"].load()


def test_on_the_landing_example_weights_press_onto_the_cut_off(wdbc):
    view = view_of(wdbc)
    assert view.slider.labels[4] == "ν = 0.17: at most 5 of 30 features"
    assert "tie at it" in view.sentences[4]
    assert not any("fixed ranking" in sentence for sentence in view.sentences)


def test_a_short_count_and_a_fixed_ranking_are_explained(wdbc):
    assert "paper's rule keeps only" in view_of(wdbc, 3, norm=2, C=569, C_prime=569, fill=False).sentences[2]
    assert "top 3 of a fixed ranking" in view_of(wdbc, 3, norm=2, C=10, C_prime=0.01).sentences[2]


def test_wide_data_step_by_count_and_send_only_what_is_drawn():
    view = view_of(simulated(3000), true_features={"g1", "g2"})
    assert view.slider.labels[14] == "ν = 0.005: at most 15 of 3,000 features"
    assert "no weight" in view.sentences[-1]
    assert len(json.dumps(view.to_plain(), allow_nan=False)) < 200_000
    selected = view.panels[0]
    assert (selected.rows[0][0].cells[0], selected.rows[0][0].cells[-1]) == ("g1", "✓ found")
    assert selected.footers[0].startswith("Missed: g2.")


def test_a_group_counts_its_columns_and_opens_to_its_members():
    groups = GroupSet((Group("trio", ("g0", "g1", "g2")),))
    view = view_of(simulated(6), groups=groups, norm=1, C=3, C_prime=0.1)
    assert view.slider.labels[0] == "ν = 0.25: at most 1 of 4 groups, 3 columns"
    members = [cells[0] for cells in view.panels[0].rows[0][0].members]
    assert members[0] == "g1"
    assert members[-1].endswith("(zeroed by the 1-norm)")


def test_selecting_by_class_counts_pairs():
    view = view_of(waveform(90, 0).table("waves"), 2, multiclass="per_class")
    assert view.slider.labels[1].endswith("at most 2 of 120 class–feature pairs")
    assert " · " in view.cells[1].charts[0].figure["layout"]["yaxis"]["ticktext"][0]


def test_a_view_can_be_drawn_before_the_folds_arrive():
    whole = explored(simulated(6))
    view = method_view(
        assess(Analysis(), replace(whole, points=whole.points[:2], folds=[whole.folds[0], []]))
    )
    assert (view.slider.ready, len(view.slider.labels), view.readouts[1].values) == (2, 6, ["…", "…"])


def test_plot_text_holds_no_tag():
    assert plot_text("<a href='x'>$%{y}</a>") == "&lt;a href='x'&gt;&#36;%&#123;y}&lt;/a&gt;"

from streamlit.testing.v1 import AppTest

from pages.parts.compare.state import CompareState
from pages.parts.radius.state import RadiusState
from pages.parts.workspace.state import PageState, Work, Workspace
from spsvm_core import Analysis
from tests.support.samples import noise


def script():
    import streamlit as st

    from pages.parts.workspace import links

    links.note_address()
    links.follow(*st.session_state["given"])


def visit(workspace, page=PageState, **address):
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["given"] = workspace, page
    app.query_params.update(address)
    app.run()
    assert not app.exception
    return app


def visitor():
    workspace = Workspace(**vars(Work.of_example("wdbc")), is_seen=True)
    workspace.update(norm=1, scaling="robust")
    return workspace


def test_a_link_replaces_the_pages_settings_too_and_keeps_the_two_degrees_apart():
    workspace = visitor()
    RadiusState.of(workspace).update(view="trade", cost=9.0)
    app = visit(workspace, RadiusState, example="wdbc", degree="3", **{"analysis.degree": "2"})
    assert (workspace.analysis, RadiusState.of(workspace)) == (Analysis(degree=2), RadiusState(degree=3))
    assert set(app.query_params) == {"example", "degree", "analysis.degree"}
    assert workspace.recent[0].analysis.model.norm == 1


def test_compare_reads_and_writes_its_own():
    workspace = visitor()
    address = {"example": "wdbc", "budget": "2", "methods": "l1-svm,f-test", "nested": "true"}
    assert set(visit(workspace, CompareState, **address).query_params) == set(address)
    comparison = CompareState.of(workspace).comparison
    assert (comparison.keep, comparison.methods, comparison.nested) == (2, ("l1-svm", "f-test"), True)
    assert workspace.analysis == Analysis()


def test_names_that_the_table_or_the_product_lacks_fall_back_with_a_note():
    workspace = visitor()
    app = visit(workspace, example="wdbc", label="oops", method="oops", rare_below="-1", seed="2")
    assert workspace.analysis == Analysis(seed=2)
    assert sum("cannot be used" in toast.value for toast in app.toast) == 3


def test_a_link_is_not_laid_over_the_visitors_settings(site):
    site.pool.is_paused = True
    link = "/?example=wdbc&keep=5"
    tab = site.open(f"{link}&norm=1&scaling=robust&groups=Ten+measurements")
    assert tab.query["scaling"] == "robust"
    assert tab.visit(link).address == link
    assert tab.workspace.analysis == site.open(link, stranger=True).workspace.analysis


def test_groups_that_a_link_omits_outlast_a_refresh_and_a_restart(site):
    site.pool.is_paused = True
    tab = site.open("/groups?example=wdbc").edit_groups("create", name="size", members=["mean area"])
    assert "Link omits your groups" in tab.text and tab.query["omits"] == "groups"
    assert tab.refresh().workspace.analysis.groups.names == ["size"]
    assert not tab.visit("/?example=wdbc&keep=5").workspace.analysis.groups.names
    site.restart()
    tab = site.open()
    assert "Restore saved work" in tab.text
    assert tab.click("Saved on").workspace.analysis.groups.names == ["size"]


def test_a_link_leaves_a_way_back_to_an_upload(site):
    site.pool.is_paused = True
    tab = site.open("/data").upload("study.csv", noise(0, 20, 3)).visit("/groups?example=wdbc")
    assert tab.click("study.csv").workspace.dataset().columns == ("x0", "x1", "x2")

import json

from spsvm_core.cli.main import main
from tests.support.pages import plain
from tests.support.samples import noise


def table_of(tab):
    return tab.app.dataframe[0].value


def test_methods_are_ticked_judged_and_adopted(site):
    tab = site.open("/compare?example=orange&folds=2&budget=2&methods=nu-sp-svm-2,svm-rfe,f-test,r-svm-plus")
    tab.click("R-SVM⁺")
    assert tab.query["methods"] == "nu-sp-svm-2,svm-rfe,f-test"
    assert len(table_of(tab)) == 3 and "with 2 features" in tab.alerts("info")[0]
    tab.choose("SVM-RFE")
    assert tab.workspace.analysis.model.method == "svm-rfe" and "SVM-RFE" in tab.alerts("toast")[0]
    tab.choose("Selections")
    assert "x1²" in json.dumps(tab.charts["selections"], ensure_ascii=False)


def test_two_settings_are_pinned_and_outlast_a_page_switch(site):
    tab = site.open("/compare?example=orange&keep=2&view=Two+settings")
    tab.click("Pin the current model", 0).click("Pin the current model", 1)
    assert "A and B are level" in tab.alerts("info")[0]
    tab.fill("Budget", 1)
    assert "B wins" in tab.alerts("info")[0]
    assert "B wins" in tab.go_to("Groups").go_to("Compare").alerts("info")[0]


def test_it_opens_on_the_users_budget_and_the_pick_reaches_the_methods_paragraph(site):
    tab = site.open("/compare?example=orange&keep=3&folds=2&methods=nu-sp-svm-2,f-test&norm=2&refine=false")
    assert tab.control("Judge each method").value is False  # as the link says
    tab.go_to("Explore").live.move_to(1).go_to("Compare")
    assert tab.control("Budget in features").value == 2

    def starred():
        return [method for method in table_of(tab).Method if method.startswith("★")]

    assert starred() == ["★ ν-SP-SVM (2-norm)"]
    tab.choose("F-test filter")
    assert starred() == ["★ F-test filter"]
    paragraph = tab.go_to("Export").text
    assert tab.workspace.analysis.choice.keep == 2 and "after comparing 2" in paragraph


def test_it_starts_on_request_with_a_few_methods_and_says_why_the_forest_cannot_be_chosen(site):
    tab = site.open("/data").upload("study.csv", noise(0, 30, 2))
    tab.workspace.update(folds=2, keep=1)
    tab.go_to("Compare").click("F-test filter")
    assert "Comparing" not in [job.doing for job in site.pool.jobs]
    assert len(table_of(tab.click("Run the comparison"))) == 3
    assert "Random forest" not in tab.control("Go on with a method").options
    assert "Random forest is only a yardstick" in tab.text


def test_the_reports_comparison_follows_the_measure_and_a_project(site, tmp_path):
    def section_of(report):
        return plain(
            report.decode().partition("Other methods on the same folds</h2>")[2].partition("</table>")[0]
        )

    tab = site.open("/compare?example=orange&folds=2&keep=2&methods=f-test,l1-logistic").go_to("Export")
    by_error = section_of(tab.download("Download the report"))
    tab.workspace.update(measure="auc")
    by_auc = section_of(tab.run().download("Download the report"))
    assert "F-test filter" in by_error and "AUC" not in by_error and "AUC" in by_auc

    (project := tmp_path / "work.spsvm").write_bytes(tab.open("Project").download("Download the project"))
    site.restart()
    tab = site.open("/data").upload(project).go_to("Export")
    assert section_of(tab.download("Download the report")) == by_auc
    assert main(["fit", str(project), "--report", str(tmp_path / "report.html")]) == 0
    assert section_of((tmp_path / "report.html").read_bytes()) == by_auc
    assert not section_of(tab.click("With the comparison").download("Download the report"))

import json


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
    paragraph = tab.go_to("Export").app.code[0].value
    assert tab.workspace.analysis.choice.keep == 2 and "comparing 2 methods" in paragraph

import pandas as pd
import pytest

from tests.support.samples import numeric_sample, sample, survival_sample

PAGES = ("Data", "Groups", "Explore", "Validate", "Compare", "Export", "Radius")


def table(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def cohort(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(time=y["time"], event=y["event"])


TABLES = {
    "classes": table(*sample(40, 3)),
    "number": table(*numeric_sample(40, 3)),
    "survival": cohort(*survival_sample(40, 3)),
    "time order": table(sample(60, 3)[0], [row // 6 % 2 for row in range(60)]).assign(year=range(1950, 2010)),
}


@pytest.mark.parametrize("task", TABLES)
@pytest.mark.parametrize("title", PAGES)
def test_a_page_and_each_of_its_tabs_open_on_an_upload(site, task, title):
    tab = site.open("/data").upload("study.csv", TABLES[task])
    tab.workspace.update(folds=2)
    tab.go_to(title)
    assert (tab.title, tab.workspace.title, tab.alerts("error")) == (title, "study.csv", [])
    for label in [inner.label for inner in tab.app.tabs]:
        assert not tab.open(label).alerts("error")

import shutil

from spsvm_core.groups import Group, GroupSet, read_groups

WDBC = "/groups?example=wdbc&folds=2&refine=false"


def names(tab):
    return tab.workspace.analysis.groups.names


def import_file(tab, name, content):
    return tab.click("Import").drop("", name, content)


def test_groups_outlast_a_refresh_and_travel_in_their_file(site):
    groups = GroupSet(
        (Group("![x](/x.png) <b>size</b>", ("worst radius", "worst area"), note="The largest nuclei"),),
        always_keep=("texture error",),
        ungrouped="drop",
    )
    tab = site.open(WDBC)
    tab.workspace.update(groups=groups)
    assert "of 1 group + 1 kept" in str(tab.go_to("Explore").live.view)
    saved = tab.refresh().go_to("Groups").click("Export").download("JSON")
    assert read_groups(saved) == groups

    shutil.rmtree(site.folder / "analyses")  # as on another computer
    stranger = site.open(tab.address, stranger=True)
    assert not names(stranger)
    import_file(stranger, "groups.json", saved).click("Use these groups")
    assert stranger.click("Export").download("JSON") == saved


def test_suggested_groups_show_their_effect(site):
    tab = site.open(WDBC).click("Suggest").choose("Correlation")
    assert tab.live.move_to(-1).controls("Accept all 2")
    tab.choose("Shared word").click("Accept all 10")
    assert len(names(tab)) == 10 and "Before: accepted 10 suggested groups" in str(tab.live.view)
    assert "at most 3 of 10 groups, 9 columns" in tab.live.move_to(2).live.label
    tab.edit_groups("switch", enabled=False)
    assert "at most 3 of 30 features" in tab.live.label and len(names(tab)) == 10


def test_a_bad_import_loses_nothing_and_a_good_one_adds(site):
    site.pool.is_paused = True
    tab = import_file(site.open(f"{WDBC}&groups=Ten+measurements"), "genes.gmt", "apoptosis\tna\tTP53\tBAX")
    assert "The file has 'TP53', 'BAX'; the table has 'mean radius'" in tab.text and len(names(tab)) == 10
    tab.drop("", "more.gmt", "size\tna\tmean radius\tMean Area").click("Add to mine")
    assert len(names(tab)) == 11

"""Simulated studies with one flaw each, and sound ones that must raise no alarm."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from spsvm_core import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.reading import read_table
from spsvm_core.tables import Roles, Table, make_dataset
from spsvm_core.tables.normalising import normalised

N = 60
ROWS = np.arange(N)
Y = np.array(["case", "control"])[ROWS % 2]
SEEDS = range(3)


def noise(seed=0, width=30):
    return np.random.default_rng(seed).normal(size=(N, width))


def dataset(values, roles=None, **columns):
    frame = pd.DataFrame(values).add_prefix("x").assign(**{"label": Y} | columns)
    return make_dataset(Table.from_frame(frame.dropna(axis=1, how="all")), Roles(**roles or {}))


def point_on(found, topic):
    return next(point for point in found.checklist if point.topic == topic)


def same_sets(found, true):
    return len(set(found)) == len(set(true)) == len(set(zip(found, true, strict=True)))


def kept_whole(found, true):
    """No subject is parted. Two may be joined by chance, which flatters nothing."""
    return len(set(found)) + 1 >= len(set(true)) == len(set(zip(found, true, strict=True)))


def open_points(found):
    return {point.topic: point for point in found.checklist if point.is_open}


@pytest.mark.parametrize("name", ["sample_id", "ID", "Sample", "USUBJID", "Tumor_Sample_Barcode", "mouse"])
@pytest.mark.parametrize("subjects", [4, 20, 59])
def test_a_repeated_id_is_the_subject(name, subjects):
    ids = [f"s{i}" for i in ROWS % subjects]
    for roles in ({}, {"ignored": (name,)}, {"id": name}):
        found = dataset(noise(width=3), roles, **{name: ids})
        assert (found.subjects.tolist(), found.columns) == (ids, ("x0", "x1", "x2"))
    assert dataset(noise(), {"features": (name,)}, **{name: ids}).subjects is None


def test_the_coarsest_id_is_the_subject_and_other_repeats_are_none():
    found = dataset(noise(width=1), sample_id=ROWS // 2, patient=ROWS // 6)
    assert (len(set(found.subjects)), found.columns) == (10, ("x0",))
    others = {"store_id": ROWS // 6, "patient": ROWS // 30, "sample": np.where(ROWS < 30, "blood", "urine")}
    found = dataset(noise(width=1), **others)
    assert (found.subjects, found.columns) == (None, ("x0", *others))


def test_a_few_kinds_of_sample_are_the_label_if_nothing_else_is():
    found = dataset(noise(), label=np.nan, Sample=np.array(["T1", "T2"])[ROWS % 2])
    assert (found.label, found.subjects) == ("Sample", None)


@pytest.mark.parametrize("seed", SEEDS)
def test_near_copies_that_no_column_explains_are_subjects(seed):
    sample = ROWS % 20
    for spread in (0.1, 0.4):
        values = noise(seed)[sample] + spread * noise(seed + 9)
        found = dataset(values)
        assert kept_whole(found.subjects, sample) and not found.warnings
    assert dataset(values, point_on(found, "Replicates").remedy.roles).subjects is None
    for sound in (
        noise(seed),
        noise(seed, 8),
        noise(seed) + 5 * (ROWS % 2)[:, None],
        np.exp(3 * noise(seed)),
    ):
        assert dataset(sound).subjects is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("unevenness", [0, 1])
def test_replicates_are_found_at_any_depth(seed, unevenness):
    random, mouse = np.random.default_rng(seed), ROWS % 20
    levels = random.normal(4, 1.5, 300) + 0.4 * random.normal(size=(N, 300))
    depth = unevenness * random.normal(size=(N, 1))
    assert kept_whole(dataset(random.poisson(np.exp(levels[mouse] + depth))).subjects, mouse)
    assert dataset(random.poisson(np.exp(levels + depth))).subjects is None


@pytest.mark.parametrize("form", ["M{:02}_rep{}", "P{}-T{}", "s{}.Run {}", "TCGA-A1-{:04}-0{}A"])
def test_ids_that_say_they_are_replicates(form):
    ids = [form.format(row % 20, row // 20) for row in ROWS]
    assert same_sets(dataset(noise(width=3), sample=ids).subjects, ROWS % 20)


def test_ids_that_might_be_anything_need_rows_that_are_alike_or_share_a_class():
    ids, mixed = [f"M{row % 20}_{row // 20}" for row in ROWS], ROWS // 30
    alike = noise(width=4)[ROWS % 20] + 0.5 * noise(1, 4)
    assert same_sets(dataset(alike, sample=ids, label=mixed).subjects, ROWS % 20)
    assert same_sets(dataset(noise(), sample=ids).subjects, ROWS % 20)
    assert dataset(noise(), sample=ids, label=mixed).subjects is None
    assert dataset(noise(), sample=[f"{Y[row]}_rep{row // 2}" for row in ROWS]).subjects is None


@pytest.mark.parametrize("name", ["pair_id", "Matched set", "cage", "subclass"])
@pytest.mark.parametrize("size", [2, 4])
def test_matched_sets_are_subjects_and_no_feature(name, size):
    found = dataset(noise(width=2), label=1 * (ROWS % size == 0), **{name: ROWS // size})
    assert same_sets(found.subjects, ROWS // size) and found.columns == ("x0", "x1")
    assert name in point_on(found, "Matched sets").text


def test_a_subjects_visits_stay_with_its_matched_set():
    found = dataset(noise(width=2), patient=ROWS % 30, pair=ROWS % 30 // 2)
    assert same_sets(found.subjects, ROWS % 30 // 2) and found.columns == ("x0", "x1")


def test_a_survey_weight_is_no_feature_but_a_bodys_is():
    sizes = np.exp(noise(1)[:, 0])
    for columns in ({"survey_weight": sizes}, {"WTMEC2YR": 900 * sizes}, {"weight": sizes / sizes.mean()}):
        found = dataset(noise(width=1), **columns)
        point = point_on(found, "Survey weights")
        assert found.columns == ("x0",) and "Rows count equally" in point.text
        assert dataset(noise(width=1), point.remedy.roles, **columns).columns == ("x0", *columns)
    assert "weight" in dataset(noise(width=1), weight=70 + sizes).columns


def frequency_table(counts):
    cells = pd.MultiIndex.from_product([["no", "yes"], list("abc"), ["case", "control"]])
    return Table.from_frame(cells.to_frame(False, ["smoker", "region", "diagnosis"]).assign(n=counts))


def test_each_row_of_a_frequency_table_counts_as_often_as_it_says():
    counts = np.array([0, 7, 3, 9, 1, 30, 20, 2, 25, 4, 6, 5])
    found = make_dataset(table := frequency_table(counts))
    assert (found.label, found.columns, found.subjects) == ("diagnosis", ("smoker", "region"), None)
    assert found.ids.tolist() == np.repeat(np.arange(1, 13), counts).astype(str).tolist()
    assert not found.warnings
    undone = make_dataset(table, Roles(**point_on(found, "Frequencies").remedy.roles))
    assert len(undone.y) == 12 and "n" in undone.columns
    assert "count" in dataset(noise(width=2), count=ROWS % 7).columns
    patients = Table.from_frame(table.frame.rename(columns={"n": "patients"}))
    assert len(make_dataset(patients).y) == counts.sum()
    with pytest.raises(InputError, match=r"frequency 'n' is not a whole number.* in row 1"):
        make_dataset(frequency_table([np.nan, *counts[1:]]))


@pytest.mark.parametrize(
    ("count", "cause"), [(-1, "row 1"), (0.5, "row 1"), (np.nan, "row 1"), (1e12, "add up")]
)
def test_counts_that_cannot_be_used(count, cause):
    with pytest.raises(InputError, match=cause):
        make_dataset(frequency_table([count, *range(11)]), Roles(frequency="n"))


def test_batches():
    uneven = np.where((ROWS % 2 == 0) != (ROWS < 10), "run1", "run2")
    for name in ("batch", "Plate_ID", "sequencing run"):
        found = dataset(noise(), **{name: uneven})
        assert name not in found.columns and found.study.batches.tolist() == uneven.tolist()
        point = open_points(found)["Batches"]
        assert "goes with the label: 'case' is 83% of 'run1' and 17% of 'run2'" in point.text
    assert not dataset(noise(), point.remedy.roles, batch=uneven).warnings
    assert not dataset(noise(), batch=ROWS // 20).warnings
    assert "no analysis can tell" in dataset(noise(), batch=ROWS % 2).warnings[0]
    assert "batch" in dataset(noise(), {"features": ("batch",)}, batch=uneven).columns
    with pytest.raises(InputError, match="needs a batch column"):
        dataset(noise(), {"leave_batch_out": True})


def test_leaving_a_batch_out_is_offered_only_where_it_can_run():
    assert point_on(dataset(noise(), batch=ROWS // 30), "Batches").remedy.roles == {"leave_batch_out": True}
    assert point_on(dataset(noise(), batch=ROWS // 30, donor=ROWS % 30), "Batches").remedy is None


def test_counts_per_million_are_not_advised_for_clinical_measurements():
    values = np.rint(np.geomspace(5, 300, 30) * np.exp(0.1 * noise()))
    ill = (Y == "case")[:, None]
    assert "Sample totals" not in open_points(dataset(values * np.where(ill & (ROWS[:30] % 2 == 1), 2, 1)))
    names = ["age", "SBP", "glucose", "LDL", "CRP", "ferritin", "platelets", *(f"v{i}" for i in range(23))]
    frame = pd.DataFrame(values * (1 + ill), columns=names).assign(label=Y)
    assert "Sample totals" not in open_points(make_dataset(Table.from_frame(frame)))


def test_a_site_is_only_suggested_as_the_batch():
    sites = np.where((ROWS % 2 == 0) != (ROWS < 10), "north", "south")
    found = dataset(noise(), centre=sites)
    assert "centre" in found.columns and found.study.batches is None
    assert "centre" not in dataset(noise(), open_points(found)["Batches"].remedy.roles, centre=sites).columns


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_that_differ_only_in_depth(seed):
    random = np.random.default_rng(seed)
    means, depth = random.lognormal(4, 1.5, 100), random.lognormal(0, 0.3, (N, 1))
    case = (Y == "case")[:, None]
    counts = random.poisson(means * depth * (1 + case))
    point = open_points(dataset(counts))["Sample totals"]
    assert "--normalise cpm" in point.warning
    found = dataset(counts, point.remedy.roles, age=20 + ROWS % 7)
    np.testing.assert_allclose(found.X.drop(columns="age").sum(axis=1), 1e6)
    assert not found.warnings and found.X["age"].max() == 26
    assert "Sample totals" in open_points(make_dataset(Table.from_sparse(counts, Y)))
    marker = random.poisson(means * depth * np.where(case & (means == means.max()), 9, 1))
    assert "Sample totals" not in open_points(dataset(marker))


def test_the_three_normalisations():
    frame = pd.DataFrame([[2, 8, 0, np.nan, 7], [0, 0, 0, 0, 7]], columns=list("abcde"), dtype=float)
    expected = {"cpm": [2e5, 8e5, 0], "median": [0.4, 1.6, 0], "clr": np.log([2, 8, 1]) - np.log(16) / 3}
    for how, row in expected.items():
        found = normalised(frame, list("abcde"), list("abcd"), how)
        np.testing.assert_allclose(found, [[*row, np.nan, 7], [*[np.nan] * 4, 7]])
        np.testing.assert_allclose(normalised(3 * frame, list("abcde"), list("abcd"), how).iloc[0, :3], row)
    thin = normalised(sparse.csr_matrix(frame.fillna(0)), list("abcde"), list("abcd"), "cpm")
    np.testing.assert_allclose(thin.toarray(), [[2e5, 8e5, 0, 0, 7], [0, 0, 0, 0, 7]])
    with pytest.raises(InputError, match="negative values in 'x0'"):
        dataset(noise(), {"normalise": "clr"})


def test_which_columns_are_normalised():
    counts = pd.DataFrame(np.exp(noise(width=3))).add_prefix("x").assign(id=[f"s{i}" for i in ROWS])
    table = read_table(counts, labels=counts[["id"]].assign(dose=ROWS / 7, label=Y))
    assert make_dataset(table, Roles(normalise="cpm")).normalised == ("x0", "x1", "x2")
    assert make_dataset(table, Roles(normalise="cpm", normalised=("x2", "x0"))).normalised == ("x0", "x2")


@pytest.mark.parametrize(
    "pair",
    [
        *("Solid Tissue Normal/Primary Tumor", "controls/cases", "HC/AD", "uninfected/infected", "well/sick"),
        *("untreated/treated", "Living/Deceased", "nein/ja", "1:LIVING/0:DECEASED", "non-tumour/Tumour"),
        *("survivor/non-survivor", "Control/HD", "HD/COVID", "disease free/Recurred", "Healthy/Asthma"),
        *("good/bad", "Good risk/Bad risk", "passed/failed", "ham/spam", "N/Y", "-/+", "False/True"),
        *("a/b", "employed/unemployed", "non-responder/responder", "<=50K/>50K", "B/M", "0/1"),
    ],
)
def test_the_positive_class_is_the_condition(pair):
    classes = tuple(pair.split("/"))
    assert dataset(noise(width=2), label=np.array(classes)[ROWS % 2]).classes == classes


def test_a_mistyped_label_is_named_and_a_long_tail_is_not():
    z = noise()[:, 0]
    slipped = np.where(ROWS == 7, 4830, (50 + 5 * z).round(1))
    data = pd.DataFrame({"x": z, "label": slipped}).to_csv(index=False).encode()
    found = make_dataset(read_table(data))
    point = open_points(found)["Far-out label"]
    assert "is 4830 in row '8'" in point.text and not point.flatters and "skewed" not in " ".join(found.notes)
    assert len(make_dataset(read_table(data, **point.remedy.options)).y) == len(ROWS) - 1
    for seed in range(10):
        skewed = np.random.default_rng(seed).lognormal(0, 2, len(ROWS))
        assert not open_points(dataset(noise(), label=skewed))


def test_suspicious_codes():
    columns = {"age": np.where(ROWS < 3, 999, 20 + ROWS), "pain": np.where(ROWS == 7, -9, ROWS % 5)}
    true = {"score": 40 + ROWS, "change": ROWS % 20 - 9, "price": 999 - 10 * ROWS}
    point = open_points(dataset(noise(), **columns, **true))["Missing-value codes"]
    assert ": 999 in 'age', -9 in 'pain'. " in point.text
    data = pd.DataFrame(columns).assign(x=noise()[:, 0], label=Y).to_csv(index=False).encode()
    mended = make_dataset(read_table(data, **point.remedy.options))
    assert point.remedy.options["missing"] == ("age=999", "pain=-9")
    assert not mended.warnings and mended.X.isna().sum().tolist() == [3, 1, 0]
    assert not make_dataset(read_table(data, not_missing=["999", "-9"])).warnings
    answers = np.select([ROWS < 2, ROWS < 5], [98, 99], ROWS % 7)
    point = open_points(dataset(noise(), q=answers, visits=np.where(ROWS, ROWS % 7, 88)))[
        "Missing-value codes"
    ]
    assert ": 98 in 'q', 99 in 'q'. " in point.text


def test_repeated_rows_stay_together_can_be_removed_and_make_no_leaks():
    values = noise()[ROWS % 20]
    found = dataset(values)
    point = point_on(found, "Repeated rows")
    assert "40 rows repeat" in point.text and same_sets(found.subjects, ROWS % 20)
    assert not found.leaks
    assert dataset(values, code=ROWS % 2).leaks == ("code",)
    mended = dataset(values, point.remedy.roles)
    np.testing.assert_array_equal(mended.X, values[:20])
    assert not mended.warnings and mended.subjects is None


def test_repeats_that_are_few_or_unavoidable_are_not_mentioned():
    random = np.random.default_rng(0)
    few = random.normal(size=(1000, 6))[np.arange(1000) % 997]
    related = 1 * (random.normal(size=(1000, 12)) + 2 * random.normal(size=(1000, 1)) > 1)
    for values in (few, related, related[:, :6]):
        found = dataset(values, label=random.integers(2, size=1000))
        assert found.subjects is None and "repeat" not in " ".join(found.notes)


def test_the_examples_raise_no_alarm():
    for key, example in EXAMPLES.items():
        assert not open_points(make_dataset(example.load())), key

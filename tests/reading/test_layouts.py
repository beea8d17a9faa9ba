"""One simulated study, in the layouts of instruments and archives. Each must give the same dataset."""

import numpy as np
import pandas as pd
import pytest

from spsvm_core import InputError
from spsvm_core.reading import read_samples, read_table, table_from_bytes, table_to_bytes
from spsvm_core.tables import AmbiguousInput, Roles, make_dataset

IDS = [f"S{i:02}" for i in range(1, 13)]
GENES = ["TP53", "IL6", "CRP", "APOE"]
CLASSES = ["case", "control"] * 6
X = pd.DataFrame(np.random.default_rng(0).integers(100, 900, (12, 4)), IDS, GENES, dtype=float)
MATRIX = X.T.astype(int)
WIDE = X.assign(label=CLASSES).rename_axis("sample").reset_index()
LONG = WIDE.melt(["sample", "label"], var_name="gene", value_name="value")


def text(*rows, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows).encode()


def csv(frame):
    return frame.to_csv(index=False).encode()


def labels(ids=IDS):
    return text(["sample", "label"], *reversed(list(zip(ids, CLASSES, strict=True))))


def genes_in_rows(head, about=(), ids=IDS):
    return text([*head, *ids], *([gene, *about, *row] for gene, row in MATRIX.iterrows()))


def is_the_study(table, **roles):
    dataset = make_dataset(table, Roles(**roles))
    assert dataset.X.to_dict("list") == X.to_dict("list")
    assert [dataset.classes[k] for k in dataset.y] == CLASSES
    return " ".join(dataset.notes)


def geo(matrix):
    def line(field, cells):
        return [field, *(f'"{cell}"' for cell in cells)]

    accessions = [f"GSM{i}" for i in range(12)]
    ages = [f"age: {30 + i}" for i in range(1, 12)]
    states = [f"disease state: {name}" for name in CLASSES]
    head = text(
        line("!Series_title", ["A study, simulated"]),
        line("!Sample_title", IDS),
        line("!Sample_geo_accession", accessions),
        line("!Sample_characteristics_ch1", [states[0], *ages]),
        line("!Sample_characteristics_ch1", ["", *states[1:]]),
        ["!series_matrix_table_begin"],
    )
    body = genes_in_rows(["ID_REF"], ids=accessions) if matrix else text(["ID_REF", *accessions])
    return head + body + b"!series_matrix_table_end\n"


def test_geo_series_matrices():
    table = read_table(geo(matrix=True))
    is_the_study(table)
    np.testing.assert_array_equal(table.frame["age"][:2], [np.nan, 31])
    assert "age" in make_dataset(table, Roles(features=("age",))).columns
    is_the_study(table_from_bytes(table_to_bytes(table)))
    is_the_study(read_table(genes_in_rows(["gene"]), labels=geo(matrix=False)))
    own = read_table(geo(matrix=True), labels=labels([f"GSM{i}" for i in range(12)]))
    assert own.columns == ("sample", *GENES, "label")
    with pytest.raises(InputError, match=r"no matrix.*labels file"):
        read_table(geo(matrix=False))
    with pytest.raises(InputError, match="cut short"):
        read_table(geo(matrix=True)[:-40])


def test_gct_and_cls():
    old = b"#1.2\n4\t12\n" + genes_in_rows(["NAME", "Description"], ["na"])
    for line in (" ".join(CLASSES), "0 1 " * 6, "A B " * 6):
        assert "by position" in is_the_study(
            read_table(old, labels=f"12 2 1\n# case control\n{line}".encode())
        )
    with pytest.raises(InputError, match="2 labels for 12 samples"):
        read_table(old, labels=b"2 2 1\n# a b\n0 1\n")
    with pytest.raises(InputError, match="states 5 features"):
        read_table(old.replace(b"4\t12", b"5\t12"))
    header, body = genes_in_rows(["id", "weight", "empty"], [7, ""]).split(b"\n", 1)
    facts = text(["kind", "na", "na", *CLASSES], ["dose", -666, -666, -666, *range(11)])
    table = read_table(b"#1.3\n4\t12\t2\t2\n" + header + b"\n" + facts + body)
    is_the_study(table)
    np.testing.assert_array_equal(table.frame["dose"][:2], [np.nan, 0])


@pytest.mark.parametrize(
    "data",
    [
        b'# Program:featureCounts; Command:"featureCounts" "-a"\n'
        + genes_in_rows(["Geneid", "Chr", "Start", "End", "Strand", "Length"], ["1;1", 5, 9, "+", 4]),
        genes_in_rows(["Hugo_Symbol", "Entrez_Gene_Id"], [7157]),
        genes_in_rows(["gene_id", "gene_biotype", "chr", "length"], ["coding", 1, 900]),
        genes_in_rows(["Protein.Group", "Genes", "N.Sequences"], ["x", 3]),
        genes_in_rows(["Genes", "N.Sequences", "N.Proteotypic.Sequences"], [3, 2]),
        genes_in_rows(["gene"]) + text(["__no_feature", *range(12)], ["__ambiguous", *range(12)]),
        genes_in_rows(["protein"]) + text(["Total", *MATRIX.sum()]),
        genes_in_rows([""]) + text(["N_unmapped", *range(12)]),
        b"# Constructed from biom file\n" + genes_in_rows(["#OTU ID", "taxonomy"], ["k__Bacteria"]),
    ],
    ids=lambda data: data[:12],
)
def test_annotations_and_technical_rows_are_no_data(data):
    is_the_study(read_table(data, labels=labels()))
    alone = read_table(data)
    assert alone.columns == ("sample", *GENES)
    with pytest.raises(InputError, match="add a file of labels"):
        make_dataset(alone)


def test_a_cls_file_that_does_not_start_with_0_is_asked_about():
    data, cls = (
        b"#1.2\n4\t12\n" + genes_in_rows(["NAME", "Description"], ["na"]),
        b"12 2 1\n# %s\n" + b"1 0 " * 6,
    )
    with pytest.raises(AmbiguousInput, match=r"1 is 'control', as GenePattern.*1 is 'case', as GSEA"):
        read_table(data, labels=cls % b"case control")
    is_the_study(read_table(data, labels=cls % b"case control", cls_names="appearance"))
    is_the_study(read_table(data, labels=cls % b"control case", cls_names="number"))


def test_qiime_directives_and_comments_are_no_samples():
    rows = [
        [name, arm, "not collected" if i < 6 else i]
        for i, (name, arm) in enumerate(zip(IDS, CLASSES, strict=True))
    ]
    head = [["# A study"], ["sample-id", "arm", "pH"], ["#q2:missing", "blank", "INSDC:missing"]]
    for types in ([], [["#q2:types", "categorical", "numeric"]]):
        frame = read_table(text(*head, *types, *rows[:3], ["#S99", "case", 7], *rows[3:])).frame
        assert (frame["sample-id"].tolist(), frame["pH"].sum()) == (IDS, sum(range(6, 12)))


def test_a_row_of_factors_gives_the_labels():
    header, body = genes_in_rows(["Samples"]).split(b"\n", 1)
    factors = text(["Factors", *(f"Sex:{'mf'[i < 6]} | Group:{name}" for i, name in enumerate(CLASSES))])
    assert "'Sex', 'Group'" in is_the_study(read_table(header + b"\n" + factors + body))


@pytest.mark.parametrize(
    ("family", "totals", "samples"),
    [
        ("Reporter intensity corrected", ["1", "2"], ["1 A", "2 A", "1 B", "2 B"]),
        ("Reporter intensity corrected", [], ["1", "2", "3"]),
        ("Intensity", ["L", "H", "A", "B"], ["L A", "H A", "L B", "H B"]),
        ("Intensity", [], ["A", "A 2", "H"]),
    ],
)
def test_maxquant_totals_are_no_samples(family, totals, samples):
    header = ["Protein IDs", *(f"{family} {name}" for name in totals + samples), "Only identified by site"]
    rows = [[gene, *row[: len(header) - 2], "+" * (gene == "CRP")] for gene, row in MATRIX.iterrows()]
    table = read_table(text(header, *rows))
    assert table.frame["sample"].tolist() == [f"{family} {name}" for name in samples]
    assert table.unused == {"CRP": "flagged as only identified by site"}


def test_a_seldom_seen_gene_or_a_failed_sample_is_no_label():
    matrix = MATRIX.assign(S12=[5000, 5000, 7000, 7000])
    matrix.loc["rare"] = [0] * 11 + [5000]
    with pytest.raises(InputError, match="add a file of labels"):
        make_dataset(read_table(matrix.rename_axis("protein").to_csv().encode()))


def test_the_features_names_need_not_come_first():
    is_the_study(read_table(csv(MATRIX.assign(gene_id=GENES)), labels=labels()))


def test_maxquant():
    header = ["Protein IDs", "Intensity", *(f"{f} {i}" for f in ("Intensity", "LFQ intensity") for i in IDS)]
    rows = [[gene, 1, *(row * 2), *row, ""] for gene, row in MATRIX.iterrows()]
    others = [
        [name, 1, *range(24), flag] for name, flag in (("REV__A", ""), ("CON__B", "+"), ("C;CON__D", "+"))
    ]
    data = text([*header, "Potential contaminant"], *rows, *others)
    assert "1 decoy and 1 contaminant" in is_the_study(read_table(data, labels=labels()))
    raw = read_table(data, labels=labels([f"Intensity {i}" for i in IDS]))
    assert raw.frame["IL6"].tolist() == (2 * X["IL6"]).tolist()


@pytest.mark.parametrize(
    ("ours", "theirs", "note"),
    [
        ([f"/runs/{i[-1]}/{i}.sorted.bam" for i in IDS], IDS, "prefix, suffix or path"),
        ([f"out/{i}/aligned.bam" for i in IDS], IDS, "prefix, suffix or path"),
        ([f"{i}Aligned.out.bam" for i in IDS], IDS, "prefix, suffix or path"),
        (IDS, [f"D:\\raw\\{i}.raw" for i in IDS], "prefix, suffix or path"),
        ([f"TCGA.{i}.01A" for i in IDS], [f"TCGA-{i}" for i in IDS], "prefix, suffix or path"),
        (list(range(95, 107)), [f"{i:03}" for i in range(95, 107)], "5 IDs matched only when leading zeros"),
        ([f"{p}E{w}" for p in (1, 10) for w in range(1, 7)],) * 2 + ("12 samples matched",),
    ],
)
def test_ids_in_other_spellings(ours, theirs, note):
    for data in (genes_in_rows(["gene"], ids=ours), csv(X.set_axis(ours).rename_axis("id").reset_index())):
        assert note in is_the_study(read_table(data, labels=labels(theirs)))


def test_ids_that_could_match_in_two_ways_are_not_guessed():
    twice = [f"{i}_{run}" for i in IDS[:6] for run in ("a", "b")]
    with pytest.raises(InputError, match="more than one way, as in 'S01_a' and 'S01_b'"):
        read_table(genes_in_rows(["gene"], ids=twice), labels=labels())
    numbered = pd.DataFrame({"label": CLASSES}).to_csv().encode()
    with pytest.raises(InputError, match="No sample ID is in both"):
        read_table(genes_in_rows(["gene"], ids=[f"S_{i}" for i in range(12)]), labels=numbered)
    table = read_table(b"id,x\n007,1\n7,2\n8,3\n", labels=b"id,label\n7,a\n07,b\n8,b\n")
    assert table.frame["label"].isna().tolist() == [True, False, False]


def test_long_tables():
    for data in (csv(LONG), LONG.to_parquet(), csv(LONG.rename(columns={"gene": "thing"}))):
        assert "long table" in is_the_study(read_table(data))
    is_the_study(read_table(csv(LONG.drop(columns="label")), labels=labels()))
    odd = LONG.set_axis(["who", "label", "what", "how much"], axis=1)
    assert read_table(csv(odd)).n_rows == read_table(csv(LONG), long=()).n_rows == 48
    for source in (odd, csv(odd)):
        is_the_study(read_table(source, long=["who", "what", "how much"]))
    with pytest.raises(InputError, match="Did you mean 'gene'"):
        read_table(csv(LONG), long=["sample", "genes", "value"])
    assert read_table(csv(LONG).replace(b"case", b"Case.", 1)).n_rows == 12
    with pytest.raises(InputError, match="sample 'S01' differ in 'label': 'other', 'case'"):
        read_table(csv(LONG).replace(b"case", b"other", 1))
    one = read_samples(csv(LONG[LONG["sample"] == "S02"]), {"IL6": "number"})
    assert (one.X["IL6"].tolist(), one.ids.tolist()) == ([X["IL6"].iloc[1]], ["S02"])


def test_repeated_measurements_in_a_long_table_keep_their_rows():
    visits = pd.concat([LONG.assign(visit="first")[1:], LONG.assign(visit="second", value=-LONG["value"])])
    frame = read_table(csv(visits)).frame.set_index(["sample", "visit"])
    np.testing.assert_array_equal(frame.loc["S01", "TP53"][["first", "second"]], [np.nan, -X["TP53"].iloc[0]])
    assert read_table(csv(visits.drop(columns="visit"))).n_rows == 24


def test_repeated_measures_in_a_wide_table_are_not_taken_for_a_long_one():
    visits = LONG.rename(columns={"gene": "visit"})
    for frame in (visits, LONG.rename(columns={"gene": "arm"}).assign(other=np.arange(48) / 7)):
        assert read_table(csv(frame)).n_rows == 48


def test_olink():
    npx = LONG.set_axis(["SampleID", "label", "Assay", "NPX"], axis=1)
    npx = npx.assign(OlinkID="OID" + npx["Assay"], LOD=0.5 + npx["Assay"].str.len(), QC_Warning="Pass")
    controls = npx[::12].assign(SampleID="CONTROL_SAMPLE_1", label="")
    assert "4 rows of Olink's control" in is_the_study(read_table(csv(pd.concat([npx, controls]))))
    panels = read_table(csv(npx.assign(Assay=npx["Assay"].replace("CRP", "IL6"))))
    assert panels.frame["IL6 (2)"].tolist() == X["CRP"].tolist()


def test_extra_header_rows():
    rows = WIDE.to_numpy().tolist()
    head = list(WIDE.columns)
    flags = ["meta", "", "", "", "", "class", "ignore"]
    orange = text(
        [*head[:-1], "arm", "status"], [*"sccccdd"], flags, *([*r, i % 3] for i, r in enumerate(rows))
    )
    is_the_study(read_table(orange))
    is_the_study(read_table(b"A title\n \n" + orange))
    keys = [f'"{{""ImportId"":""{name}""}}"' for name in head]
    survey = text(head, [f"Your {name}?" for name in head], keys, *rows, delimiter=",")
    is_the_study(read_table(survey))
    is_the_study(read_table(b"A title\n" + survey.replace(b"\n", b"\n \n", 1)))
    described = [["#Name", "Group"], ["#About", "About"], ["#STRING", "STRING"], ["#1", "1"]]
    pairs = list(zip(IDS, CLASSES, strict=True))
    for facts in (
        text(*described, ["SAMPLE_ID", "ARM"], *pairs, ["S99", "[Not Available]"]),
        text(["#SampleID", "arm"], ["#q2:types", "categorical"], *pairs),
    ):
        assert read_table(facts, samples_in="rows").frame.iloc[:, 1].cat.categories.tolist() == CLASSES[:2]
        is_the_study(read_table(genes_in_rows(["gene"]), labels=facts))


@pytest.mark.parametrize("title", [b"", b"An export\n\n"])
@pytest.mark.parametrize("order", [1, -1])
def test_cbioportal_descriptions_are_no_samples_after_an_edit(title, order):
    described = [["#Name", "Group"], ["#About", "About"], ["#STRING", "STRING"], ["#1", "1"]]
    rows = [*described, ["SAMPLE_ID", "ARM"], *zip(IDS, CLASSES, strict=True)]
    table = read_table(title + text(*(row[::order] for row in rows)), samples_in="rows")
    assert table.frame["SAMPLE_ID"].tolist() == IDS
    assert table.frame["ARM"].tolist() == CLASSES


@pytest.mark.parametrize("order", [1, -1])
def test_a_sample_whose_name_starts_with_a_hash_is_no_cbioportal_description(order):
    ids = ["#1", IDS[1], "#3", *IDS[3:]]
    rows = [["#Name", "Group"], ["#STRING", "STRING"], ["SAMPLE_ID", "ARM"], *zip(ids, CLASSES, strict=True)]
    table = read_table(text(*(row[::order] for row in rows)), samples_in="rows")
    assert table.frame["SAMPLE_ID"].tolist() == ids


def test_reads_of_no_gene_are_left_out_wherever_the_genes_are_named():
    counts = X.assign(**{"__no_feature": range(12)}).astype(int)
    genes_last = csv(counts.T.assign(gene_id=counts.columns))
    assert read_table(genes_last).columns == ("sample", *GENES)
    long = counts.rename_axis("sample").reset_index().melt("sample", var_name="gene", value_name="value")
    for data in (genes_last, csv(long), csv(long[["gene", "sample", "value"]])):
        assert "count reads of no gene" in is_the_study(read_table(data, labels=labels()))


def test_tick_boxes_are_no_decimals():
    answers = ["1,2", "3", "2,3", "1"] * 3
    keys = ['{"ImportId":"QID1"}', '{"ImportId":"QID2_TEXT"}', '{"ImportId":"QID3"}']
    survey = text(
        ["Q1", "Q2", "label"],
        ["Which?", "How much?", "Group?"],
        keys,
        *zip(answers, answers, CLASSES, strict=True),
    )
    frame = read_table(survey).frame
    assert (frame["Q1"][:2].tolist(), frame["Q2"][:2].tolist()) == (["☑1 ☑2", "☑3"], [1.2, 3])
    plain = text(["Q1", "label"], *zip(["1,2,3", *answers[1:]], CLASSES, strict=True))
    assert read_table(plain).frame["Q1"][:3].tolist() == ["☑1 ☑2 ☑3", "☑3", "☑2 ☑3"]

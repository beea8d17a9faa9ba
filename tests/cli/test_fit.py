import io
import json
import socket

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, run
from spsvm_core.cli.main import main
from spsvm_core.locations import DATASETS_DIR


@pytest.fixture
def study(tmp_path):
    rng = np.random.default_rng(1)
    ill = np.arange(60) % 2 == 0
    frame = pd.DataFrame(rng.normal(size=(60, 5)).round(3), columns=["age", "b", "c", "d", "e"])
    frame["c"] += 3 * ill
    frame.insert(0, "outcome", np.where(ill, "ill", "well"))
    frame.insert(0, "id", [f"P{i}" for i in range(60)])
    frame.to_csv(tmp_path / "study.csv", index=False)
    return str(tmp_path / "study.csv")


def fit(capsys, *words):
    assert main(["fit", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_has_the_promised_fields_and_the_library_s_values(study, capsys):
    printed = fit(capsys, study, "--label", "outcome", "--keep", "1")
    assert next(iter(printed)) == "report"
    assert set(printed) >= {"n_rows", "positive", "cv_error", "duality_gap", "notes"}
    assert printed == run(study, Analysis(label="outcome", keep=1)).to_dict()
    assert (printed["n_features"], printed["nu"], printed["selected"]) == (5, 0.2, ["c"])
    assert printed["classes"] == {"ill": 30, "well": 30}


def test_groups_kept_and_ignored_columns_and_flags_over_settings(study, tmp_path, capsys):
    (tmp_path / "sets.gmt").write_text("pair\tna\tc\td\tunheard\n")
    (tmp_path / "settings.json").write_text(Analysis(label="outcome", keep=2).to_json())
    words = ["--groups", str(tmp_path / "sets.gmt"), "--settings", str(tmp_path / "settings.json")]
    printed = fit(capsys, study, *words, "--always-keep", "age", "--ignore", "e", "--nu", "0.5")
    assert (printed["n_features"], printed["nu"], printed["selected"]) == (4, 0.5, ["pair"])
    assert any("unheard" in note for note in printed["notes"])


def test_plain_output_leads_with_the_figure_and_then_lists_the_features(study, capsys):
    assert main(["fit", study, "--label", "outcome"]) == 0
    first, *rest = capsys.readouterr().out.splitlines()
    assert f"{first}.".startswith(run(study, Analysis(label="outcome")).verdict[:40])
    assert ["c", "clear", "higher", "→", "ill"] in [line.split()[:5] for line in rest]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--label", "outcom"], "Did you mean 'outcome'"),
        (["--keep", "0"], "at least 1"),
        (["--nu", "0.01"], "allows none"),
        (["--nu", "2"], "at most 1"),
        (["--keep", "2", "--nu", "0.5"], "not allowed with"),
        (["--always-keep", "height"], "no column 'height'"),
        (["--settings", "absent.json"], "Cannot open"),
        (["--jobs", "0"], "number of processes"),
    ],
)
def test_bad_input_exits_2_with_one_line(study, capsys, words, message):
    assert main(["fit", study, "--label", "outcome", *words]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_the_dashboard_refuses_a_missing_file_and_a_busy_port(capsys):
    assert main(["absent.csv"]) == 2
    assert "no file or command 'absent.csv'" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["--port", str(busy.getsockname()[1])]) == 2
    assert "Choose another" in capsys.readouterr().err


def test_a_pipe_with_a_windows_code_page_gets_utf_8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", pipe)
    assert main(["fit", str(DATASETS_DIR / "ionosphere.csv.gz"), "--keep", "1"]) == 0
    assert "ν = ".encode() in pipe.buffer.getvalue()

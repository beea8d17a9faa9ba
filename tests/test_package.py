import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import spsvm_core

ROOT = Path(__file__).parent.parent


def test_every_public_name_imports():
    assert all(callable(getattr(spsvm_core, name)) for name in spsvm_core.__all__)


def test_the_wheel_holds_the_dashboard_and_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["spsvm_core"]
    app = site / "spsvm_core" / "_app"
    assert all(
        (app / name).is_file() for name in ("app.py", "pages/parts/widgets/live.js", ".streamlit/config.toml")
    )

    script = (
        "from spsvm_core.locations import DATASETS_DIR; from spsvm_core.cli.main import main;"
        "print(DATASETS_DIR); main(['fit', str(DATASETS_DIR / 'wdbc.csv.gz'), '--keep', '2', '--json'])"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    folder, summary = printed.splitlines()
    assert (Path(folder).parent, len(json.loads(summary)["selected"])) == (app.resolve(), 2)

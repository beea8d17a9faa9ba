from pathlib import Path

import pandas as pd
import pytest

from spsvm_core import Analysis, read_table, run

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def samples():
    """study.csv is simulated: the label follows dose, marker and colour. The rest were saved from it."""
    return SAMPLES


@pytest.fixture
def frame():
    return pd.read_csv(SAMPLES / "study.csv", dtype={"sample": str})


@pytest.fixture(scope="session")
def study():
    return read_table(SAMPLES / "study.csv")


@pytest.fixture(scope="session")
def result(study):
    return run(study, Analysis(label="status", keep=3, log=("marker",), folds=3)).with_whole_path()

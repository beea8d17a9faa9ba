"""Time to read and type a table, against pandas reading the same bytes with no checks."""

import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.markdown import markdown_table
from spsvm_core.reading import read_table
from spsvm_core.tables import make_dataset

SAMPLES, GENES, TALL_ROWS = 200, 20_000, 200_000


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _load(data: bytes, labels: pd.DataFrame | None) -> None:
    make_dataset(read_table(data, labels=labels))


def _csv(frame: pd.DataFrame, delimiter: str = ",") -> bytes:
    lines = [[frame.index.name, *frame.columns], *frame.reset_index().to_numpy().tolist()]
    return "\n".join(delimiter.join(map(str, line)) for line in lines).encode()


def run(data_dir: Path | None) -> str:
    random = np.random.default_rng(0)

    def simulated(rows: int, columns: int) -> pd.DataFrame:
        values = random.normal(8, 2, (rows, columns)).round(4)
        return pd.DataFrame(values).add_prefix("G").add_prefix("S", axis=0).rename_axis("sample")

    def labelled(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(label=np.resize(["case", "control"], len(frame)))

    genes = simulated(SAMPLES, GENES)
    wide, labels = labelled(genes), labelled(genes[[]])
    calls = pd.DataFrame(
        random.choice(["AA", "AG", "GG"], genes.shape), genes.index, genes.columns, dtype=object
    )
    shape = f"{SAMPLES} × {GENES:,}"
    cases: dict[str, tuple[bytes, pd.DataFrame | None, Callable[..., object]]] = {
        f"{shape}, CSV": (_csv(wide), None, pd.read_csv),
        "The same with genes in rows, and labels apart": (
            _csv(genes.T.rename_axis("gene")),
            labels,
            pd.read_csv,
        ),
        "The same with semicolons and decimal commas": (
            _csv(wide, ";").replace(b".", b","),
            None,
            partial(pd.read_csv, sep=";", decimal=","),
        ),
        "The same as Parquet": (wide.to_parquet(), None, pd.read_parquet),
        f"{shape} categories, CSV": (_csv(labelled(calls)), None, pd.read_csv),
        f"{TALL_ROWS:,} × 20, CSV": (_csv(labelled(simulated(TALL_ROWS, 20))), None, pd.read_csv),
    }
    rows = []
    for name, (data, facts, peer) in cases.items():
        ours, theirs = _seconds(partial(_load, data, facts)), _seconds(partial(peer, io.BytesIO(data)))
        rows.append([name, f"{len(data) / 1e6:.0f}", f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.1f}"])
    return markdown_table(["Simulated table", "MB", "Ours, CPU s", "pandas, CPU s", "Ratio"], rows)

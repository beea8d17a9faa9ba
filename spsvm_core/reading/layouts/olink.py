"""Olink's long NPX files: control samples, control assays and quality columns among the measurements."""

from dataclasses import replace

import numpy as np

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted

_LONG = ("SampleID", "Assay", "NPX")
_CONTROLS = {
    "SampleType": "(?i)control",
    "Sample_Type": "(?i)control",
    "SampleID": "^(CONTROL_SAMPLE|NEG_CTRL|PLATE_CTRL)",
    "AssayType": "_ctrl$",
    "Assay": "^(Incubation|Amplification|Extension|Detection) control",
}
_TECHNICAL = {"Index", "WellID", "QC_Warning", "SampleQC", "Normalization", "Panel_Version", "Panel_Lot_Nr"}


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    if not {*_LONG, "OlinkID"} <= set(block.names) or options.long == ():
        return None
    controls = np.zeros(len(block.body), bool)
    for name in _CONTROLS.keys() & block.names:
        controls |= block.cells.matching(block.column(name), _CONTROLS[name])
    if controls.any():
        notes.append(f"Left out {counted(int(controls.sum()), 'row')} of Olink's control samples and assays.")
    unused = dict.fromkeys(sorted(_TECHNICAL), "describes the run")
    return replace(block.without_rows(controls), long=_LONG, unused=unused)

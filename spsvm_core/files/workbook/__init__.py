"""The workbook: a model in live spreadsheet formulas, and rounded to a points card."""

from spsvm_core.files.workbook.book import unwritable_reason, workbook_bytes

__all__ = ["unwritable_reason", "workbook_bytes"]

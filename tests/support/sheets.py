"""Rows of cells as the bytes of a CSV file or a workbook."""

import io

import openpyxl
import pandas as pd


def csv(rows):
    return pd.DataFrame(rows).to_csv(index=False, header=isinstance(rows, pd.DataFrame)).encode()


def xlsx(rows, merges=(), percents=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for span in merges:
        book.active.merge_cells(span)
    for cell in percents:
        book.active[cell].number_format = "0.0%"
    book.save(file)
    return file.getvalue()

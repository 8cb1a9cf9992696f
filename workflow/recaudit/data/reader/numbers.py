"""Numbers written with a decimal point or a decimal comma."""

import re

import numpy as np
import pandas as pd

from recaudit.data.reader.cells import Cells
from recaudit.data.reader.table import Table
from recaudit.errors import Answer


def numbers(table: Table, role: str, if_negative: list[Answer] | None = None) -> np.ndarray:
    """The role's number in each row. With `bad_rows: skip` this drops rows, so fetch other columns afterwards."""
    values = checked_numbers(table, role, if_negative)
    codes = table.cells[table.at(role)].values.codes
    if not (values % 1).any() and np.abs(values).max() < 2**31:
        whole = values.astype(np.int32)[codes]  # half the memory, if no sum of counts can overflow
        if abs(whole.sum(dtype=np.int64)) < 2**31:
            return whole
    return values[codes]


def checked_numbers(table: Table, role: str, if_negative: list[Answer] | None) -> np.ndarray:
    """That of each category. Negative numbers are a fault unless `if_negative`, the answers to that fault, is None."""
    at = table.at(role)
    if table.cells[at].lengths is not None:
        raise table.request.fail(f"'{table.label(role)}' holds arrays, but a row has only one item. Save one of each.")
    table.reject(table.cells[at].is_empty, f"the {role} cell is empty. Fill it in or remove the row.")
    cells = table.cells[at]
    values = of_categories(table, role, cells)
    if if_negative is not None:
        table.refuse(*table.describe(role, cells, values < 0, "is negative. Mend or remove the row."), *if_negative)
    if (odd := np.isnan(values)).any():
        table.reject(*table.describe(role, cells, odd, "is not a number like the others. Mend or remove the row."))
    return values[~odd]


def of_categories(table: Table, role: str, cells: Cells) -> np.ndarray:
    """Each distinct value as a number, or NaN, under the decimal mark that reads the most of them."""
    text, delimiters = cells.values.categories, {part.delimiter for part in table.parts.parts}
    if fixed := "." if delimiters == {""} else table.file.decimal:
        return parse(text, fixed)
    point, comma = parse(text, "."), parse(text, ",")
    if delimiters == {","} and not text.str.contains(",").any():
        return point  # in a comma-separated file, 1.234 has one reading
    if np.isnan(point).sum() == np.isnan(comma).sum():
        table.refuse(
            *table.describe(role, cells, (point != comma) & ~np.isnan(point + comma), "can be read in two ways."),
            table.request.answer("if 1.5 is one and a half", decimal="."),
            table.request.answer("if 1,5 is", decimal=","),
        )
    return point if np.isnan(point).sum() <= np.isnan(comma).sum() else comma


def parse(text: pd.Index, decimal: str) -> np.ndarray:
    """Each value as a number, or NaN where it is none under this decimal mark."""
    mark, text = re.escape(decimal), text.str.normalize("NFKC")  # full-width digits, and no-break spaces
    grouping = "[" + ("," if decimal == "." else ".") + " '’]"
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}({grouping}[0-9]{{3}})+"
    valid = text.where(text.str.fullmatch(f"[-+]?(({whole})({mark}[0-9]*)?|{mark}[0-9]+)([eE][-+]?[0-9]+)?"))
    digits = valid.str.replace(grouping, "", regex=True).str.replace(",", ".").str.lstrip("+")
    values = digits.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)

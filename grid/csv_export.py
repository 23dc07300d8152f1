"""Tables as CSV that a spreadsheet opens without running anything."""

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_plain_text(cell: object) -> object:
    """Keep a spreadsheet from reading text as a formula.

    >>> as_plain_text("=cmd()"), as_plain_text(-1.5)
    ("'=cmd()", -1.5)
    """
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(table: pd.DataFrame) -> str:
    """The columns as CSV, with times in ISO 8601. The index is left out."""
    cells = [_export_cells(column) for _, column in table.items()]
    header = [as_plain_text(name) for name in table.columns]
    return pd.concat(cells, axis=1).to_csv(index=False, header=header, lineterminator="\n")


def _export_cells(column: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.map(pd.Timestamp.isoformat, na_action="ignore")
    return column if pd.api.types.is_numeric_dtype(column) else column.map(as_plain_text)

"""Tables as Excel workbooks in which text stays text."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

import pandas as pd

_WIDEST_COLUMN = 60


def to_excel(table: pd.DataFrame, about: Mapping[str, str]) -> bytes:
    """The table on the first sheet, and what `about` says of it on the second."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    workbook = Workbook()
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = "Table", "A2"
    _fill(sheet, [table.columns, *table.astype(object).where(table.notna(), None).to_numpy()])
    for heading in sheet[1]:
        heading.font = Font(bold=True)
    _fill(workbook.create_sheet("About"), (fact for fact in about.items() if fact[1]))
    saved = BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _fill(sheet: Any, rows: Iterable[Iterable[object]]) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for row in rows:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", v) if isinstance(v, str) else v for v in row])
    for cells in sheet.columns:
        for cell in cells:
            # openpyxl takes text that starts with "=" for a formula.
            if isinstance(cell.value, str):
                cell.data_type = "s"
        width = max(len(str(cell.value or "")) for cell in cells) + 2
        sheet.column_dimensions[cells[0].column_letter].width = min(width, _WIDEST_COLUMN)

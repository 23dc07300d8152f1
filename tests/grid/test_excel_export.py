from io import BytesIO

import numpy as np
import pandas as pd
from openpyxl import load_workbook

from grid.excel_export import to_excel


def test_text_stays_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"=1+1": ["=cmd()", "#N/A", "a\x00b", "007"], "P": [1.5, np.nan, -2, 0]})
    saved = to_excel(table, {"Dataset": "=A1", "Note": ""})
    # Read this way, a formula would have no value.
    sheet, about = load_workbook(BytesIO(saved), data_only=True)
    assert list(sheet.values) == [
        ("=1+1", "P"),
        ("=cmd()", 1.5),
        ("#N/A", None),
        ("ab", -2),
        ("007", 0),
    ]
    assert list(about.values) == [("Dataset", "=A1")]

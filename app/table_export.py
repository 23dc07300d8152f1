"""The CSV and Excel buttons of every table. assets/tables.js sends the rows that are shown."""

from typing import Any

import pandas as pd
from dash import Input, Output, callback, dcc
from dash.development.base_component import Component

from components.chart import csv_download, file_stem
from grid.excel_export import to_excel

_TABLE, _DOWNLOAD = "table-to-save", "table-download"


def stores() -> list[Component]:
    return [dcc.Store(_TABLE), dcc.Download(_DOWNLOAD)]


@callback(Output(_DOWNLOAD, "data"), Input(_TABLE, "data"), prevent_initial_call=True)
def save_table(sent: dict[str, Any]) -> dict[str, Any]:
    table = pd.DataFrame(sent["data"], columns=sent["columns"], dtype=object)
    about = sent["about"]
    stem = file_stem(f"{about['Dataset']} {about['Table']}")
    if sent["format"] == "csv":
        return csv_download(table, {"note": about["Note"], "file": stem})
    if about["Note"]:
        table = table.assign(note=about["Note"])
    return dcc.send_bytes(to_excel(table, about), f"{stem}.xlsx")

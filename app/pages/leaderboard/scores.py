"""A run's scores as a table."""

import pandas as pd
from dash.development.base_component import Component

from components.widgets import data_table
from forecasting.records import Run

# Each score's heading and d3 format.
_MAIN = {
    "mae": ("MAE", ",.4r"),
    "bias": ("bias", ",.2r"),
    "skill": ("skill", ".1%"),
    "peak_error": ("peak error", ",.3r"),
    "coverage_80": ("in 80\u00a0% band", ".0%"),
}
_MORE = {
    "rmse": ("RMSE", ",.4r"),
    "mse": ("MSE", ",.4r"),
    "mape_pct": ("MAPE (%)", ".2f"),
    "smape_pct": ("sMAPE (%)", ".2f"),
    "r2": ("R²", ".3f"),
    "pearson_r": ("Pearson's ρ", ".3f"),
    "pearson_p": ("Pearson's p", ".1e"),
    "pinball": ("pinball loss", ",.3r"),
    "coverage_95": ("in 95\u00a0% band", ".0%"),
}
_TIMES = {"fit_s": ("Fit time (s)", ".1f"), "forecast_s": ("Forecast time (s)", ".2f")}
_SPANS = ("validation", "test")


def score_rows(run: Run, *, champion: str | None = None, with_more: bool = False) -> pd.DataFrame:
    rows = []
    for entry in run.ranked:
        mark = "champion" if entry.model == champion else entry.status.removeprefix("done")
        row: dict[str, object] = {"Model": f"{entry.label} ({mark})" if mark else entry.label}
        for span in _SPANS:
            for name, (heading, _) in (_MAIN | _MORE if with_more else _MAIN).items():
                row[f"{span.capitalize()} {heading}"] = getattr(getattr(entry, span), name, None)
        for name in _TIMES if with_more else ["fit_s"]:
            row[_TIMES[name][0]] = getattr(entry, name)
        rows.append(row)
    return pd.DataFrame(rows)


def score_table(table_id: str, rows: pd.DataFrame) -> Component:
    formats = dict(_TIMES.values()) | {
        f"{span.capitalize()} {heading}": pattern
        for span in _SPANS
        for heading, pattern in (_MAIN | _MORE).values()
    }
    # The main columns just fit a screen of 1280 pixels.
    options: dict[str, dict[str, object]] = {
        name: {"minWidth": 96 if name.startswith("Validation") else 82} for name in formats
    }
    options["Model"] = {"minWidth": 205, "pinned": "left"}
    return data_table(table_id, rows, formats=formats, column_options=options, className="scores")

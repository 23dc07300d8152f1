"""The controls that settle how a file is read."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from grid.measurements.reading.options import ReadOptions, read_options
from grid.measurements.site import timezones

_LABELS = {
    "timezone": "Site's time zone",
    "date_order": "Dates",
    "decimal": "Decimal mark",
    "stamps": "A stamp marks",
    "clock": "The stamps follow",
    "layout": "Layout",
    "separator": "Separator",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "header_row": "Header's first row",
    "time_column": "Time column",
    "step_minutes": "Period (min)",
    "time_unit": "Unit of elapsed time",
    "sample_rate": "Sample rate (Hz)",
    "missing": "Cells that mean no value",
}
_CHOICES = {
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "stamps": {"start": "Its interval's start", "end": "Its interval's end"},
    "clock": {"local": "Local time", "standard": "Standard time all year", "utc": "UTC"},
    "layout": {"wide": "A column a series", "long": "A row a value", "days": "A row a day"},
    "separator": {name: name.title() for name in ("comma", "semicolon", "tab", "bar", "space")},
    "time_unit": {"s": "s", "ms": "ms", "us": "µs", "ns": "ns"},
}
_NUMBERS = ("header_row", "step_minutes", "sample_rate")
FOLDED_OPTIONS = [name for name in _LABELS if name != "timezone"]


def option_id(name: object) -> dict[str, Any]:
    return {"data-option": name}


def control(name: str, control_id: Any, **props: Any) -> Component:
    placeholder = "Not given" if name == "timezone" else "Automatic"
    props |= {"id": control_id, "label": _LABELS[name], "placeholder": placeholder, "w": 210}
    props["className"] = f"data-{name}"
    if name == "timezone":
        return dmc.Select(data=timezones(), searchable=True, limit=50, **props)
    if name in _CHOICES:
        choices = [{"value": value, "label": label} for value, label in _CHOICES[name].items()]
        return dmc.Select(data=choices, clearable=True, **props)
    if name == "missing":
        return dmc.TagsInput(splitChars=[], **props)
    if name in _NUMBERS:
        return dmc.NumberInput(min=0, debounce=True, hideControls=True, **props)
    return dmc.TextInput(debounce=True, **props)


def chosen_options(ids: list[dict[str, str]], values: list[object]) -> ReadOptions:
    return read_options({id_["data-option"]: value for id_, value in zip(ids, values, strict=True)})

"""Overloads and voltage violations, or else how close the network comes to them."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from app.pages.losses.context import clock_time
from components.widgets import card, data_table, hint, plain_table
from forecasting.losses.outlook import Outlook
from grid.network.findings import closest_to_limits
from grid.network.flow import States
from grid.network.study import Study

_TITLE = "Overloads and voltage violations"
_PROBABILITY = (
    "Probability is the share of error scenarios beyond the limit, at the likeliest step."
)


def section(study: Study, outlook: Outlook, states: States) -> Component:
    limits = study.settings.limits
    note = (
        f"The limits are loading up to {limits.max_loading_pct:g} %, and voltage from "
        f"{limits.min_voltage_pu:g} to {limits.max_voltage_pu:g} pu."
    )
    has_scenarios = len(outlook.curves["nodal"].scenarios_mw) > 0
    if outlook.violations:
        note = f"{note} {_PROBABILITY}" if has_scenarios else note
        return card(_TITLE, hint(note), _violations(study, outlook, has_scenarios))
    none = "None has a probability of 5 % or more" if has_scenarios else "There are none"
    return card(
        _TITLE,
        html.P(f"{none}. These come closest:", id="losses-no-violations"),
        _closest(study, outlook, states),
        hint(note),
    )


def _violations(study: Study, outlook: Outlook, has_scenarios: bool) -> Component:
    starts = outlook.times
    ends = starts + pd.to_timedelta(outlook.hours, unit="h")
    rows = [
        {
            "Element": found.name,
            "Limit": found.kind,
            "From": clock_time(starts[found.first_step]),
            "Until": clock_time(ends[found.last_step]),
            _value_heading(outlook): _value(found.kind, found.value),
        }
        | ({"Probability": found.probability} if has_scenarios else {})
        for found in outlook.violations
    ]
    return data_table(
        "losses-violations",
        pd.DataFrame(rows),
        caveat=study.caveat,
        formats={"Probability": ".0%"},
    )


def _closest(study: Study, outlook: Outlook, states: States) -> Component:
    rows = [
        (name, kind, clock_time(outlook.times[step]), _value(kind, value))
        for kind, name, step, value in closest_to_limits(study.network, states)
    ]
    table = pd.DataFrame(rows, columns=["Element", "Limit", "At", _value_heading(outlook)])
    return plain_table(table, caveat=study.caveat)


def _value_heading(outlook: Outlook) -> str:
    return "Expected" if outlook.period.is_forecast else "Worst"


def _value(kind: str, value: float) -> str:
    return f"{value:.1f} %" if kind == "Overload" else f"{value:.3f} pu"

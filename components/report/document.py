"""The report's frame: findings first, then each section, then what the data are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from importlib.metadata import version
from importlib.resources import files
from string import Template

import pandas as pd
from dash import html
from dash.development.base_component import Component
from plotly.offline import get_plotlyjs

from components.chart import source_of
from components.glossary import TERMS, terms_in
from components.report.static import caveats, text_of, to_html, with_class
from components.widgets import hint, notice
from grid.measurements.cleaning.completeness import absent_rows
from grid.measurements.dataset import Dataset
from grid.measurements.site import countries

_LISTED_GAPS = 5


@dataclass(frozen=True)
class Section:
    title: str
    body: Component
    method: Sequence[str]
    settings: Mapping[str, object]


def report_html(
    dataset: Dataset, times: pd.Index, sections: Sequence[Section], selected_range: str = ""
) -> str:
    """One file, with Plotly inside it. `times` is a trend's index, or spans a waveform's."""
    parts = [
        _opening(dataset, selected_range),
        _part("Findings", [_finding(section) for section in sections]),
        *map(_section, sections),
        _part("Site", [_facts(_site(dataset))]),
        _part("Data coverage", [_facts(_coverage(dataset, times))]),
        _part("Source files", _sources(dataset)),
    ]
    terms = {name: f"{TERMS[name]}." for name in terms_in(" ".join(map(_words, parts)))}
    parts.append(_part("Terms", [_facts(terms)]) if terms else None)
    template = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(f"GridLens report: {dataset.label}"),
        body=to_html(parts),
        plotly=get_plotlyjs(),
    )


def _words(part: Component | None) -> str:
    return " ".join(map(text_of, with_class(part, "answer") + with_class(part, "term")))


def _opening(dataset: Dataset, selected_range: str) -> Component | None:
    made = f"Made by GridLens {version('gridlens')} on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC."
    period = source_of(dataset)["period"]
    return html.Header(
        [
            html.H1(dataset.label),
            hint(f"Data from {period}. {made}" if period else made),
            notice("Simulated data: nothing here was measured.") if dataset.simulated else None,
            notice(selected_range) if selected_range else None,
        ]
    )


def _part(title: str, children: Sequence[Component | None]) -> Component | None:
    return html.Article([html.H2(title, className="part-title"), *children])


def _finding(section: Section) -> Component | None:
    said = with_class(section.body, "answer")[:1] + with_class(section.body, "problem")
    marks = [f"({caveat}.)" for caveat in caveats(section.body)[:1]]
    text = " ".join([*map(text_of, said), *marks])
    return html.P([html.Strong(f"{section.title}. "), text]) if said else None


def _section(section: Section) -> Component | None:
    method = [html.H2("Method"), *map(html.P, section.method)] if section.method else None
    settings = [html.H2("Settings"), _facts(section.settings)] if section.settings else None
    blocks = (html.Section(block, className="card small") for block in (method, settings))
    return _part(section.title, [section.body, *blocks])


def _facts(facts: Mapping[str, object]) -> Component:
    cells = ((html.Dt(name), html.Dd(_fact(value))) for name, value in facts.items())
    return html.Dl([cell for pair in cells for cell in pair], className="facts")


def _fact(value: object) -> str:
    if value is None or value == "":
        return "not given"
    return f"{value:,.10g}" if isinstance(value, float) else str(value)


def _site(dataset: Dataset) -> dict[str, object]:
    site = dataset.site
    return {
        "Time zone": site.timezone,
        "Country": countries().get(site.country or ""),
        "Nominal voltage, line to line (V)": site.nominal_voltage_v,
        "Short-circuit power (MVA)": site.short_circuit_mva,
    }


def _coverage(dataset: Dataset, times: pd.Index) -> dict[str, object]:
    step_s = dataset.version.step_s
    facts: dict[str, object] = {
        "Period": source_of(dataset)["period"] or f"{times[0]:g} s to {times[-1]:g} s, undated",
        "Columns": f"{len(dataset.columns):,}",
    }
    if dataset.kind == "waveform":
        rate = {"Sample rate (Hz)": f"{1 / step_s:,.1f}"} if step_s else {}
        return facts | {"Samples": f"{dataset.version.rows:,}"} | rate
    gaps = absent_rows(times)
    expected = len(times) + int(gaps["rows"].sum())
    longest = gaps.nlargest(_LISTED_GAPS, "rows").itertuples(index=False)
    listed = "; ".join(f"{a:%Y-%m-%d %H:%M} to {b:%Y-%m-%d %H:%M}" for a, b, _ in longest)
    return facts | {
        "Step (s)": step_s,
        "Rows": f"{len(times):,} of {expected:,} expected ({100 * len(times) / expected:.2f} %)",
        "Gaps": f"{len(gaps):,}, the longest: {listed}" if listed else "none",
    }


def _sources(dataset: Dataset) -> list[Component]:
    if not dataset.sources:
        return [html.P("None: GridLens made this dataset, by simulation or from another one.")]
    lines = [
        html.P([source.filename, html.Code(source.sha256)], className="source")
        for source in dataset.sources
    ]
    return [*lines, hint("SHA-256 of each file as it was uploaded. Check one with sha256sum.")]

"""The samples themselves, and their phasors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from components.chart_table import with_table
from components.figures.harmonics.axes import Timeline, color_of, long_line, prefixed
from components.theme import new_figure, plain
from grid.quality.spectrum.windows import Block
from grid.quality.survey.measures import WAVE_NAMES, WAVE_UNITS
from grid.quality.survey.survey import Values
from grid.quality.waveform.channels import Channel


def waveform_figure(
    timeline: Timeline, block: Block, channels: Sequence[Channel], range_s: tuple[float, float]
) -> go.Figure:
    """Voltages above currents, on one time axis."""
    times_s, samples = block
    waves = [wave for wave in WAVE_NAMES if any(channel.wave == wave for channel in channels)]
    traces, axes = [], {}
    for number, wave in enumerate(waves, start=1):
        rows = [row for row, channel in enumerate(channels) if channel.wave == wave]
        unit, divisor = prefixed(WAVE_UNITS[wave], samples[rows])
        top = 1 - (number - 1) / len(waves)
        axes[f"yaxis{number}"] = {
            "title": {"text": f"{WAVE_NAMES[wave]} ({unit})"},
            "domain": [max(top - 1 / len(waves) + 0.05 * (number < len(waves)), 0), top],
            "fixedrange": True,
            "hoverformat": ".5~g",
        }
        for row in rows:
            style = {"name": plain(channels[row].name), "yaxis": f"y{number}"}
            where = channels[row].where
            traces.append(long_line(timeline, times_s, samples[row] / divisor, where, **style))
    x_axis = {"anchor": f"y{len(waves)}", "range": timeline.positions(range_s)}
    return new_figure(timeline.title, "", xaxis=x_axis, **axes).add_traces(traces)


def waveform_table(timeline: Timeline, block: Block, channels: Sequence[Channel]) -> pd.DataFrame:
    names = [f"{channel.name} ({WAVE_UNITS[channel.wave]})" for channel in channels]
    table = pd.DataFrame(block[1].T, timeline.positions(block[0]).round(9), names)
    return table.reset_index(names=timeline.title)


def phasor_figure(overall: Values) -> go.Figure:
    """Voltages are solid and currents dotted, each to its own scale."""
    figure = new_figure("", "", hovermode="closest", margin={"t": 56, "b": 24})
    rows = []
    for wave, letter, dash in (("v", "U", "solid"), ("i", "I", "dot")):
        phasors = {
            key.where: complex(value)
            for key, value in overall.items()
            if key[:2] == ("phasor", wave) and not overall[key._replace(measure="absent")]
        }
        largest = max(map(abs, phasors.values()), default=0) or 1
        for where, phasor in phasors.items():
            angle_deg, name = float(np.angle(phasor, deg=True)), f"{letter} {where}"
            figure.add_scatterpolar(
                r=[0, 100 * abs(phasor) / largest],
                theta=[angle_deg] * 2,
                name=plain(name),
                line={"color": color_of(where), "dash": dash, "width": 2.5},
                marker_size=[0, 8],
            )
            rows.append((name, abs(phasor), WAVE_UNITS[wave], angle_deg))
    grid = {"gridcolor": "#dee2e6", "linecolor": "#dee2e6"}
    figure.update_layout(
        polar={"radialaxis": grid | {"ticksuffix": " %", "dtick": 50}, "angularaxis": grid},
        legend={"y": 1.1},
    )
    return with_table(figure, pd.DataFrame(rows, columns=["Phasor", "RMS", "Unit", "Angle (°)"]))

"""The page's opening answer, and the table of every column."""

import pandas as pd
from dash.development.base_component import Component

from components.figures.health import REASON_LABELS
from components.widgets import KeyFigure, answer, data_table, folded, hint, significant
from grid.measurements.cleaning.health import Health
from grid.measurements.cleaning.reasons import FAULTS, Reason

COLUMNS_TABLE = "health-columns"
_EXPLANATIONS = {
    Reason.SPIKE: ("Spikes", "Values that jump far from the signal and soon come back."),
    Reason.DROPOUT: ("Dropouts", "Zeros at a time when the signal is seldom zero."),
    Reason.STUCK: ("Stuck values", "Repeats of one value for longer than chance allows."),
    Reason.LEVEL_SHIFT: ("Possible load transfers", "Lasting steps in a load. They are kept."),
}


def opening(health: Health) -> Component:
    missing_pct, faulty = health.share_pct(Reason.MISSING), health.total(*FAULTS)
    completeness = (
        f"{significant(missing_pct, 2)} % of the values are missing"
        if missing_pct
        else "No value is missing"
    )
    soundness = "none looks faulty."
    if faulty:
        soundness = (
            f"{faulty:,} {'looks' if faulty == 1 else 'look'} faulty "
            f"({significant(health.share_pct(*FAULTS), 2)} %), the most in {worst_column(health)}."
        )
    figures = [
        KeyFigure("Missing values", f"{health.total(Reason.MISSING):,}", "Empty, or without a row.")
    ]
    figures += [
        KeyFigure(label, f"{health.total(reason):,}", explanation)
        for reason, (label, explanation) in _EXPLANATIONS.items()
    ]
    if health.flagged_rows:
        figures.append(KeyFigure("Flagged by the analyser", f"{health.flagged_rows:,} rows"))
    return answer(f"{completeness}, and {soundness}", figures)


def worst_column(health: Health) -> str:
    """The one to look at first."""
    counts = health.counts
    concern = pd.DataFrame(
        {"faults": counts[list(FAULTS)].sum(axis=1), "shifts": counts[Reason.LEVEL_SHIFT]}
    )
    return concern.nlargest(1, ["faults", "shifts"]).index[0]


def every_column(health: Health) -> Component:
    reasons = [reason for reason in REASON_LABELS if reason != Reason.ANALYSER_FLAG]
    table = health.counts[reasons].rename(columns=REASON_LABELS)
    formats = dict.fromkeys(table.columns, ",d") | {"Present (%)": ".2f"}
    present_pct = 100 * (1 - health.counts[Reason.MISSING] / health.expected_rows)
    table.insert(0, "Present (%)", present_pct)
    return folded(
        "Every column",
        hint("How many values of each kind. Click a column to see it."),
        data_table(
            COLUMNS_TABLE,
            table.reset_index(names="Column"),
            formats=formats,
            column_options={"Column": {"flex": 2}},
            getRowId="params.data.Column",
        ),
    )

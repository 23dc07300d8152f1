"""The champion, and how far it can be trusted."""

from dash.development.base_component import Component

from app.pages.leaderboard.view import View
from components.widgets import KeyFigure, answer, notice, significant, stack
from forecasting.issuing import current_issue
from forecasting.records import Entry
from forecasting.verdict import cautions, skill_clause


def opening(view: View) -> Component:
    champion = view.record.champion
    if champion is None:
        entry, role = view.run.ranked[0], "leads so far"
    else:
        entry = view.runs.run(view.task, champion.run_id).entry(champion.model)
        role = "is the pinned champion" if champion.is_pinned else "is the champion"
    assert entry.test is not None
    error = f"{significant(entry.test.mae)} {view.pooled_unit}".strip()
    told = [error if view.run.same_unit else "", skill_clause(entry)]
    sentence = f"{entry.label} {role} for {view.task.title}."
    if any(told):
        sentence += f" On the test span its mean error is {', '.join(filter(None, told))}."
    issue = current_issue(view.runs, view.task)
    drift = issue and issue.drift
    warnings = cautions(view.run)
    return stack(
        answer(sentence, _key_figures(entry, view)),
        notice(drift.sentence, is_problem=drift.is_drifting) if drift else None,
        notice(" ".join(warnings)) if warnings else None,
    )


def _key_figures(entry: Entry, view: View) -> list[KeyFigure]:
    test, unit = entry.test, view.pooled_unit
    assert test is not None
    errors = [
        KeyFigure("MAE", f"{significant(test.mae)} {unit}", "The mean absolute error"),
        KeyFigure("Bias", f"{significant(test.bias, 2)} {unit}", "Forecast less measured"),
    ]
    return [
        *(errors if view.run.same_unit else []),
        KeyFigure(
            "Skill",
            "–" if test.skill is None else f"{test.skill:.0%}",
            "The share of the better naive forecast's error that is removed",
        ),
        KeyFigure(
            "Inside the 80 % band",
            f"{test.coverage_80:.0%}",
            "The share of test measurements that the band held",
        ),
    ]

"""What a run shows, in sentences."""

from forecasting.models.catalogue import CATALOGUE, NAIVE_MODELS
from forecasting.records import Entry, Run


def skill_clause(entry: Entry) -> str:
    skill = entry.test.skill if entry.test else None
    if skill is None or entry.model in NAIVE_MODELS:
        return ""
    return f"{abs(skill):.0%} {'below' if skill >= 0 else 'above'} the best naive forecast's"


def cautions(run: Run) -> list[str]:
    """Reasons not to read too much into the ranking."""
    best = run.ranked[0]
    if best.test is None:
        return []
    found = []
    if best.model in NAIVE_MODELS:
        found.append("Nothing beats the naive forecast on validation.")
    elif set(run.tied) & set(NAIVE_MODELS):
        found.append("No model is clearly better than the naive forecast.")
    elif (best.test.skill or 0) < 0:
        found.append(f"{best.label} led on validation, but does not beat naive on the test span.")
    if rivals := [CATALOGUE[name].label for name in run.tied if name not in NAIVE_MODELS]:
        found.append(f"Validation cannot tell {best.label} from {', '.join(rivals)}.")
    return found

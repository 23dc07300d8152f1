"""What commands share: their common arguments, and how they print."""

import json
import math
from typing import Annotated, Any

import typer

DatasetName = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
MaxAge = Annotated[
    float | None,
    typer.Option(
        "--max-age",
        metavar="HOURS",
        min=0,
        envvar="GRIDLENS_MAX_AGE",
        help="Fail if the last measurement is older than this.",
    ),
]


def print_result(result: dict[str, Any], text: str, *, as_json: bool) -> None:
    typer.echo(json.dumps(_with_nulls(result), default=str) if as_json else text)


def _with_nulls(value: Any) -> Any:
    """JSON has no NaN, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

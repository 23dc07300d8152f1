"""What the operator can say about a file, and what the reader says back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from grid.errors import GridLensError

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Stamps = Literal["start", "end"]
Clock = Literal["local", "standard", "utc"]
TimeUnit = Literal["s", "ms", "us", "ns"]
Layout = Literal["wide", "long", "days"]
Separator = Literal["comma", "semicolon", "tab", "bar", "space"]


class Habits(BaseModel, frozen=True):
    """How one source writes its files. What one file shows settles the next that is unclear."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    stamps: Stamps | None = None
    clock: Clock | None = None
    time_unit: TimeUnit | None = None
    step_minutes: float | None = Field(None, gt=0, le=1440)


class ReadOptions(Habits, frozen=True):
    """Each is also the command's option of the same name. None leaves it to the reader."""

    timezone: str | None = None
    encoding: str | None = None
    separator: Separator | None = None
    sheet: str | None = None
    header_row: int | None = Field(None, ge=1)
    time_column: str | None = None
    layout: Layout | None = None
    sample_rate: float | None = Field(None, gt=0, allow_inf_nan=False)
    missing: tuple[str, ...] = ()


def read_options(given: Mapping[str, object]) -> ReadOptions:
    """The options among a form's or a command's values. An empty one is left to the reader."""
    try:
        return ReadOptions.model_validate({k: v for k, v in given.items() if v not in (None, "")})
    except ValidationError as error:
        problem = error.errors()[0]
        option, value = _flag(str(problem["loc"][0])), quoted(problem["input"])
        raise GridLensError(f"{option} cannot be {value}. {problem['msg']}.") from error


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


class Question(GridLensError):  # noqa: N818
    """The file can be read in more than one way, and `option` settles which."""

    def __init__(self, text: str, option: str, examples: tuple[str, ...]) -> None:
        answers = " or ".join(f"{_flag(option)} {example}" for example in examples)
        super().__init__(f"{text} Settle it with {answers}.")
        self.text, self.option = text, option


class NoTable(GridLensError):  # noqa: N818
    """There are no measurements here. Among an archive's files or a workbook's sheets, no fault."""


class NoTimeColumn(Question, NoTable):
    pass


@dataclass(frozen=True)
class Decision:
    topic: str
    text: str


@dataclass
class Context:
    """One table's reading: what was asked for, what is known, and what has been decided."""

    filename: str
    options: ReadOptions
    # A sheet, or a file in an archive, which may turn out to hold something else.
    is_optional: bool = False
    label: str = ""
    # Identifies files of one origin.
    source: str = ""
    known: Habits = field(default_factory=Habits)
    # Only what the file itself or the operator settled; a default is no finding.
    found: dict[str, object] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    # Set where the rows are timed by counting them.
    stated_rate_hz: float | None = None

    def for_more_rows(self) -> "Context":
        """For a later piece of the same file, which is read as this one was."""
        known = self.known.model_copy(update=self.found)
        return replace(self, known=known, found={}, decisions=[], stated_rate_hz=None)

    def is_contradicted_by(self, other: "Context") -> bool:
        return any(self.found.get(name, value) != value for name, value in other.found.items())

    def note(self, topic: str, text: str) -> None:
        self.decisions.append(Decision(topic, text))

    def problem(self, text: str) -> GridLensError:
        return GridLensError(f"{self.filename}: {text}")

    def empty(self) -> NoTable:
        return NoTable(f"{self.filename} is empty. Export it again, and check that it holds data.")

    def no_time_column(self) -> NoTimeColumn:
        return NoTimeColumn(
            f"{self.filename} has no time column. Add one with a date and time in every row, such "
            "as 2024-01-31 13:15, or name it with --time-column. For a waveform, "
            "its sample rate will do.",
            "sample_rate",
            ("HZ",),
        )

    def question(self, text: str, option: str, *examples: str) -> Question:
        return Question(f"{self.filename}: {text}", option, examples)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(*cells: object) -> str:
    """The first few cells, short and on one line, for a sentence.

    >>> quoted("a", "b")
    '"a", "b"'
    """
    texts = ("".join(c if c.isprintable() else " " for c in str(cell)[:60]) for cell in cells[:5])
    return ", ".join(f'"{text}"' for text in texts) + (" and more" if len(cells) > 5 else "")

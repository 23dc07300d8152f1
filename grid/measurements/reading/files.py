"""Several files read together, as one table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from grid.errors import GridLensError
from grid.measurements import blocks
from grid.measurements.joining import join_columns, join_tables
from grid.measurements.reading import limits, workbooks
from grid.measurements.reading.archives import InputFile, Member, members
from grid.measurements.reading.delimited import read_delimited
from grid.measurements.reading.long_waveform import spooled
from grid.measurements.reading.options import (
    Context,
    Decision,
    Habits,
    NoTable,
    Question,
    ReadOptions,
    counted,
    quoted,
)
from grid.measurements.reading.pieces import NotInPieces, read_pieces
from grid.measurements.reading.records import record_pieces
from grid.measurements.reading.sheet import Sheet
from grid.measurements.reading.tables import Measurements, read_table
from grid.measurements.waveform_files import is_comtrade

_MOST_OF_A_TOPIC = 4
_NOT_DATA = (".pdf", ".png", ".jpg", ".jpeg", ".md", ".doc", ".docx", ".html", ".xml", ".json")

_Outcome = tuple[Context, Measurements | GridLensError]


@dataclass(frozen=True)
class Reading:
    measurements: Measurements
    decisions: tuple[Decision, ...]
    # By source, which its first headers identify.
    habits: dict[str, Habits]


@dataclass(frozen=True)
class _Part:
    context: Context
    measurements: Measurements


def read_files(
    files: Sequence[InputFile],
    options: ReadOptions,
    habits: Mapping[str, Habits] | None = None,
    scratch: Path | None = None,
) -> Reading:
    """Read and join. Nothing is stored; an ambiguous file raises a `Question`.

    A long waveform waits on disk, in the folder `scratch`.
    """
    contents = [member for file in files for member in members(file)]
    names = [member.name for member in contents]
    records = [member for member in contents if is_comtrade(member.name, names)]
    tables = [member for member in contents if not is_comtrade(member.name, names)]
    if sum(member.size_bytes for member in contents) > blocks.LONG_BYTES:
        with suppress(NotInPieces):
            return _Reader(options, dict(habits or {})).read_long(records, tables, scratch)
    reader = _Reader(options, dict(habits or {}))
    reader.add_records(records)
    reader.add_tables(tables)
    decisions = _decisions_of([part.context for part in reader.parts])
    measurements, joining = _join(reader.parts)
    limits.check_column_count(len(measurements.columns), "The data")
    return Reading(
        measurements, _summarised([*decisions, *reader.skipped, *joining]), reader.habits
    )


class _Reader:
    def __init__(self, options: ReadOptions, habits: dict[str, Habits]) -> None:
        self.options, self.habits = options, habits
        self.parts: list[_Part] = []
        self.skipped: list[Decision] = []

    def read_long(
        self, records: list[Member], tables: list[Member], scratch: Path | None
    ) -> Reading:
        files = chain(record_pieces(records, self.options), self._table_pieces(tables))
        measurements, contexts, notes = spooled(files, scratch)
        decisions = _summarised([*_decisions_of(contexts), *self.skipped, *notes])
        return Reading(measurements, decisions, self.habits)

    def _table_pieces(
        self, contents: list[Member]
    ) -> Iterator[tuple[Context, Iterator[Measurements]]]:
        for member in contents:
            context = Context(member.name, self.options)
            if member.is_archived and _is_not_data(member):
                self._skip(context)
                continue
            yield context, read_pieces(member, context, self.habits)
            self._learn(context)

    def _skip(self, context: Context) -> None:
        text = f"{context.filename} holds no measurements with times."
        self.skipped.append(Decision("Left out", text))

    def add_records(self, contents: list[Member]) -> None:
        for context, (first, *others) in record_pieces(contents, self.options):
            table = pd.concat([piece.table for piece in (first, *others)], copy=False)
            self.parts.append(_Part(context, replace(first, table=table)))

    def add_tables(self, contents: list[Member]) -> None:
        """What one file shows about its source holds for the others, so some are read twice."""
        outcomes = [self._attempt(member) for member in contents]
        if len(outcomes) > 1 or any(len(outcome) > 1 for outcome in outcomes):
            outcomes = [
                self._attempt(member) if any(map(self._is_stale, outcome)) else outcome
                for member, outcome in zip(contents, outcomes, strict=True)
            ]
        results = [pair for outcome in outcomes for pair in outcome]
        for context, result in results:
            if isinstance(result, Measurements):
                self.parts.append(_Part(context, result))
                self._learn(context, stamps="start")
            elif context.is_optional and isinstance(result, NoTable):
                self._skip(context)
            else:
                raise result
        if not self.parts:
            # A table without times says more than the empty sheet before it.
            errors = [result for _, result in results if isinstance(result, GridLensError)]
            raise max(errors, key=lambda error: isinstance(error, Question))

    def _is_stale(self, outcome: _Outcome) -> bool:
        context, result = outcome
        now = self.habits.get(context.source, Habits())
        if isinstance(result, Question):
            return now != context.known
        shifts = {"stamps": ("end",), "clock": ("standard", "utc")}
        return any(
            getattr(now, name) in values and context.found.get(name) != getattr(now, name)
            for name, values in shifts.items()
        )

    def _attempt(self, member: Member) -> list[_Outcome]:
        outcomes: list[_Outcome] = []
        for context, sheet in self._sheets(member):
            if isinstance(sheet, NoTable):
                outcomes.append((context, sheet))
                continue
            context.source = sheet.source
            context.known = self.habits.get(context.source, Habits())
            try:
                outcomes += [(context, read_table(one, context)) for one in sheet.side_by_side()]
                self._learn(context)
            except (Question, NoTable) as error:
                outcomes.append((context, error))
        return outcomes

    def _learn(self, context: Context, **defaults: str) -> None:
        known = self.habits.get(context.source, Habits()).model_dump(exclude_none=True)
        self.habits[context.source] = Habits.model_validate(defaults | known | context.found)

    def _sheets(self, member: Member) -> list[tuple[Context, Sheet | NoTable]]:
        context = Context(member.name, self.options, is_optional=member.is_archived)
        if member.is_archived and _is_not_data(member):
            return [(context, context.no_time_column())]
        content = member.read()
        if content.startswith(workbooks.PARQUET_SIGNATURE):
            return [_sheet(workbooks.read_parquet, content, context)]
        if not content.startswith(workbooks.WORKBOOK_SIGNATURES):
            return [_sheet(read_delimited, content, context)]
        return [
            _sheet(
                workbooks.read_worksheet,
                cells,
                Context(f"{member.name}, sheet {quoted(name)}", self.options, True, label=name),
            )
            for name, cells in workbooks.worksheets(content, context)
        ]


def _is_not_data(member: Member) -> bool:
    return PurePath(member.name).suffix.lower() in _NOT_DATA


def _sheet(
    read: Callable[[Any, Context], Sheet], content: object, context: Context
) -> tuple[Context, Sheet | NoTable]:
    try:
        return context, read(content, context)
    except NoTable as error:
        return context, error


def _join(parts: list[_Part]) -> tuple[Measurements, list[Decision]]:
    first = parts[0].measurements
    if len(parts) == 1:
        return first, []
    for part in parts[1:]:
        check_joinable(first, part.measurements, parts[0].context.filename, part.context.filename)
    columns = first.columns
    for part in parts[1:]:
        columns = join_columns(columns, part.measurements.columns)
    joined = join_tables([in_utc(part.measurements.table) for part in parts], columns)
    rows = min(len(part.measurements.table) for part in parts)
    clashing = [
        name
        for name, count in joined.differing.items()
        if 2 * count > max(rows, joined.shared[name])
    ]
    labels = _labels(parts)
    if clashing and len(set(labels)) == len(parts):
        # Files that disagree over most of their span measure different things under one header.
        overlapping = [c.name for c in columns if joined.shared[c.name] and c.quantity != "flag"]
        renamed = [_prefixed(p, label, overlapping) for p, label in zip(parts, labels, strict=True)]
        measurements, decisions = _join(renamed)
        text = f"The files differ throughout in {quoted(*clashing)}, so each keeps its own column."
        return measurements, [Decision("Joined", text), *decisions]
    text = f"{counted(len(parts), 'table')}, in time and by column."
    if differing := sum(joined.differing.values()):
        text += (
            f" Where they overlap, {counted(differing, 'value')} differ: the first file's stand."
        )
    zone = next(filter(None, (part.measurements.timezone for part in parts)), None)
    return Measurements(first.kind, joined.table, columns, zone), [Decision("Joined", text)]


def check_joinable(one: Measurements, other: Measurements, name: str, other_name: str) -> None:
    indexes = (one.table.index, other.table.index)
    if one.kind != other.kind or len({isinstance(i, pd.DatetimeIndex) for i in indexes}) > 1:
        raise GridLensError(
            f"{name} and {other_name} are not timed alike: trends, dated waveforms and undated "
            "waveforms cannot be joined. Import them under different names."
        )
    if len({getattr(index, "tz", None) is None for index in indexes}) > 1:
        raise Question(
            f"Of {name} and {other_name}, only one has times with a zone. "
            "Which time zone is the other in?",
            "timezone",
            ("Area/City",),
        )


def in_utc(table: pd.DataFrame) -> pd.DataFrame:
    return table.tz_convert("UTC", copy=False) if getattr(table.index, "tz", None) else table


def _labels(parts: list[_Part]) -> list[str]:
    """What tells the tables apart: their sheets, their file names, or their whole paths."""
    names = [part.context.filename for part in parts]
    sheets = [part.context.label or PurePath(part.context.filename).stem for part in parts]
    return sheets if len(set(sheets)) == len(parts) else names


def _prefixed(part: _Part, label: str, names: list[str]) -> _Part:
    old = part.measurements
    new_names = {name: f"{label} {name}" for name in names}
    columns = tuple(
        c.model_copy(update={"name": new_names.get(c.name, c.name)}) for c in old.columns
    )
    table = old.table.rename(columns=new_names, copy=False)
    return replace(part, measurements=replace(old, table=table, columns=columns))


def _decisions_of(contexts: list[Context]) -> list[Decision]:
    """What holds for every file is said once. Anything else names its file."""
    counts = Counter(decision for context in contexts for decision in set(context.decisions))
    return [
        decision
        if counts[decision] == len(contexts) or decision.topic == "Dates"
        else replace(decision, text=f"{context.filename}: {decision.text}")
        for context in contexts
        for decision in context.decisions
    ]


def _summarised(decisions: list[Decision]) -> tuple[Decision, ...]:
    by_topic = defaultdict(list)
    for decision in dict.fromkeys(decisions):
        by_topic[decision.topic].append(decision)
    shown = []
    for topic, alike in by_topic.items():
        # Each daily file gives its own date as the example.
        shown += alike[: 1 if topic == "Dates" else _MOST_OF_A_TOPIC]
        if topic != "Dates" and len(alike) > _MOST_OF_A_TOPIC:
            shown.append(Decision(topic, f"And {len(alike) - _MOST_OF_A_TOPIC} more such notes."))
    return tuple(shown)

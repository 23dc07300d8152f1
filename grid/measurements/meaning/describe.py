"""The meaning of every column of a table."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from grid.measurements.columns import Column, Quantity
from grid.measurements.meaning import vocabulary as known
from grid.measurements.meaning.header import Header, of_family, read_header
from grid.measurements.meaning.respelling import respelled
from grid.measurements.meaning.values import holds_states, never_falls, runs_upwards

_ENERGIES = (Quantity.ACTIVE_ENERGY, Quantity.REACTIVE_ENERGY, Quantity.APPARENT_ENERGY)


def describe_columns(
    table: pd.DataFrame, units: Mapping[str, str] | None = None
) -> tuple[Column, ...]:
    """Describe each column of a table whose rows are in time order.

    `units` holds what a units row gives, by header. No unit is ever assumed.

    >>> (column,) = describe_columns(pd.DataFrame({"H5_UL1_[%]": [2.4]}))
    >>> column.quantity.value, column.phase, column.order, column.unit
    ('harmonic_v', 'L1', 5, '%')
    """
    names = [str(name) for name in table.columns]
    spellings = respelled(names)
    neighbours = set(spellings)
    headers = [
        _changed(read_header(spelling, (units or {}).get(name), neighbours), name=name)
        for name, spelling in zip(names, spellings, strict=True)
    ]
    headers = _drop_variants(_complete_families(_drop_lone_phases(headers)))
    values = [table.iloc[:, position] for position in range(len(names))]
    headers = [_with_values(*pair) for pair in zip(headers, values, strict=True)]
    return tuple(header.column for header in _with_quiet_registers(headers, values))


def _changed(header: Header, **changes: object) -> Header:
    return replace(header, column=header.column.model_copy(update=changes))


def _drop_lone_phases(headers: list[Header]) -> list[Header]:
    """A "P1" beside "P2" and "P3" is a phase. Alone, or beside "P5", it is a name."""
    phases = defaultdict(set)
    for header in headers:
        phases[header.column.quantity].add(header.column.phase)
    numbered_on = {header.column.quantity for header in headers if header.text.endswith(" 5")}
    numbered_on |= {known.SYMBOLS.get(h.text[:-1]) for h in headers if h.text.endswith("5")}

    def settled(header: Header) -> Header:
        quantity = header.column.quantity
        is_phase = {"L1", "L2", "L3"} <= phases[quantity] and quantity not in numbered_on
        if is_phase or not header.needs_other_phases:
            return header
        is_name = header.column.unit is None and all(len(w) < 3 for w in header.text.split())
        if is_name and not header.text[-1].isdigit():
            return _changed(header, phase=None, quantity=None)
        return _changed(header, phase=None)

    return [settled(header) for header in headers]


def _complete_families(headers: list[Header]) -> list[Header]:
    """A THD that does not say of what belongs to the only wave that the table describes."""
    quantities = {header.column.quantity for header in headers}
    waves = [
        wave
        for wave in (Quantity.VOLTAGE, Quantity.CURRENT)
        if quantities & {wave, of_family("harmonic", wave)}
    ]

    def completed(header: Header) -> Header:
        if header.family is None or header.column.quantity is not None:
            return header
        if header.column.phase in ("L12", "L23", "L31"):
            return _changed(header, quantity=of_family(header.family, Quantity.VOLTAGE))
        if len(waves) == 1:
            return _changed(header, quantity=of_family(header.family, waves[0]))
        return _changed(header, order=None)

    return [completed(header) for header in headers]


def _drop_variants(headers: list[Header]) -> list[Header]:
    """The magnitude of P is not P, where the table holds both."""

    def meaning(header: Header) -> tuple[object, ...]:
        return header.column.quantity, header.column.phase

    plain = {meaning(header) for header in headers if not known.VARIANT.search(header.text)}
    return [
        _changed(header, quantity=None)
        if known.VARIANT.search(header.text) and meaning(header) in plain
        else header
        for header in headers
    ]


def _with_values(header: Header, values: pd.Series) -> Header:
    column, text = header.column, header.text
    is_text = not pd.api.types.is_numeric_dtype(values)
    is_named_state = bool(known.STATE.search(text))
    is_unexplained = column.unit is None and (column.quantity is None or is_named_state or is_text)
    bare = Column(name=column.name, is_text=is_text)
    if known.FLAG.search(text) or (is_text and known.QUALITY_CODE.search(text)):
        return _changed(replace(header, column=bare), quantity=Quantity.FLAG)
    if is_unexplained and holds_states(values, is_named_state=is_named_state):
        return _changed(replace(header, column=bare), quantity=Quantity.STATE)
    if is_text:
        return replace(header, column=bare)
    if column.quantity in _ENERGIES:
        is_named = bool(known.REGISTER.search(text))
        return _changed(header, is_register=runs_upwards(values, is_named_register=is_named))
    return header


def _with_quiet_registers(headers: list[Header], values: list[pd.Series]) -> list[Header]:
    """Beside a register, an energy that stands still, or a net one, is a register too."""
    if not any(header.column.is_register for header in headers):
        return headers
    return [
        _changed(header, is_register=True)
        if header.column.quantity in _ENERGIES
        and (never_falls(series) or known.NET.search(header.text))
        else header
        for header, series in zip(headers, values, strict=True)
    ]

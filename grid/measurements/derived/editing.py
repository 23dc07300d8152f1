"""Adding a derived signal to a dataset, and removing it."""

from collections.abc import Sequence

from grid.errors import GridLensError
from grid.measurements.columns import Column, Term
from grid.measurements.dataset import Dataset
from grid.measurements.derived.power import power_unit
from grid.measurements.meaning.unit_spellings import QUANTITY_OF_UNIT, find_unit, usual_unit
from grid.measurements.store import DatasetStore
from grid.measurements.units import conversion_factor


def add_signal(
    store: DatasetStore,
    dataset: Dataset,
    name: str,
    *,
    add: Sequence[str] = (),
    subtract: Sequence[str] = (),
    unit: str | None = None,
) -> Dataset:
    """Add the sum of the `add` columns less the `subtract` ones, as the last column.

    Its unit is `unit`, or the one in its name, or else the first column's as a power.
    """
    terms = [Term(column=each) for each in add] + [Term(column=each, sign=-1) for each in subtract]

    def with_signal(current: Dataset) -> Dataset:
        signal = _define(current, name.strip(), terms, unit)
        return current.model_copy(update={"columns": (*current.columns, signal)})

    return store.update(dataset, with_signal)


def remove_signal(store: DatasetStore, dataset: Dataset, name: str) -> Dataset:
    def without_signal(current: Dataset) -> Dataset:
        if not current.column(name).is_derived:
            raise GridLensError(f'"{name}" is measured. Only a derived signal can be removed.')
        kept = tuple(column for column in current.columns if column.name != name)
        return current.model_copy(update={"columns": kept})

    return store.update(dataset, without_signal)


def formula(signal: Column) -> str:
    """
    >>> formula(Column(name="net", terms=(Term(column="in"), Term(column="out", sign=-1))))
    'in − out'
    """
    parts = (f"{'+' if term.sign > 0 else '−'} {term.column}" for term in signal.terms)
    return " ".join(parts).removeprefix("+ ")


def _define(dataset: Dataset, name: str, terms: list[Term], unit: str | None) -> Column:
    if not name:
        raise GridLensError("Give the new signal a name.")
    if name == "time" or any(column.name == name for column in dataset.columns):
        raise GridLensError(f'"{dataset.name}" already has a column "{name}". Choose another name.')
    if not terms:
        raise GridLensError("Choose at least one column to add or subtract.")
    sources = [dataset.column(term.column) for term in terms]
    unit = _choose_unit(name, unit, sources[0])
    for source in sources:
        _check_fits(source, unit)
    shared = {
        fact: getattr(sources[0], fact)
        for fact in ("quantity", "phase")
        if len({getattr(source, fact) for source in sources}) == 1
    }
    if unit in QUANTITY_OF_UNIT and (unit != sources[0].unit or "quantity" not in shared):
        shared["quantity"] = QUANTITY_OF_UNIT[unit]
    return Column(name=name, unit=unit, terms=tuple(terms), **shared)


def _choose_unit(name: str, asked: str | None, first: Column) -> str | None:
    found = find_unit(name)
    in_name = found.unit if found and not found.is_doubtful else None
    if not asked:
        return in_name or power_unit(first) or first.unit
    unit = usual_unit(asked) or asked
    if in_name not in (None, unit):
        raise GridLensError(
            f'The name "{name}" says {in_name}, but the unit is {unit}. Change one.'
        )
    return unit


def _check_fits(source: Column, unit: str | None) -> None:
    if source.is_text or source.is_derived:
        what = "holds text" if source.is_text else "is itself derived"
        raise GridLensError(f'"{source.name}" {what}. Choose measured columns of numbers.')
    if source.unit == unit:
        return
    if source.unit is None or unit is None:
        lacking = f'"{source.name}"' if source.unit is None else "The first column"
        raise GridLensError(
            f"{lacking} has no unit, so it cannot be turned into {unit or source.unit}. "
            "Set its unit on the Data page."
        )
    own_units = (source.unit, power_unit(source))
    if unit not in QUANTITY_OF_UNIT or not any(conversion_factor(own, unit) for own in own_units):
        raise GridLensError(
            f'"{source.name}" is in {source.unit}, which cannot be turned into {unit}. '
            "Choose columns of one quantity, and a unit that fits them."
        )

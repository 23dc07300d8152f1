"""What the operator has said about a dataset's bank and tariff."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from grid.errors import GridLensError
from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore

_NAME = "capacitor"

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PowerFactor = Annotated[float, Field(ge=0.5, lt=1)]
Order = Annotated[int, Field(ge=2, le=50)]
Source = Literal["automatic", "column", "files", "marked", "found"]


class Mark(BaseModel, frozen=True):
    """The bank's step from `start` to just before `end`. None leaves those rows out."""

    start: datetime
    end: datetime
    step: int | None = Field(ge=0)


class BankSettings(BaseModel, frozen=True):
    # "automatic" takes a state column if there is one, and otherwise looks for steps.
    source: Source = "automatic"
    state_column: str | None = None
    # With "files": this dataset has the bank on, and that one has it off.
    off_dataset_id: str | None = None
    # Laid over whatever the source gives, later ones on top.
    marks: tuple[Mark, ...] = ()

    # What all steps together should deliver at nominal voltage.
    rating_kvar: Positive | None = Field(None, title="Rating")
    detuning_pct: float = Field(0.0, ge=0, le=20, title="Detuning reactor")
    capacitor_voltage_v: Positive | None = Field(None, title="Capacitors' rated voltage")
    # Order and % of the fundamental with the bank off, for a log that holds no harmonics.
    spectrum_pct: tuple[tuple[Order, Price], ...] = Field((), title="Harmonic voltages")

    pf_target: PowerFactor = Field(0.95, title="Lagging PF target")
    leading_pf_target: PowerFactor = Field(0.98, title="Leading PF target")
    lagging_price_per_kvarh: Price | None = Field(None, title="Lagging price")
    leading_price_per_kvarh: Price | None = Field(None, title="Leading price")
    energy_price_per_kwh: Price | None = Field(None, title="Energy price")
    bank_price_per_kvar: Price | None = Field(None, title="Bank price")
    currency: str = Field("EUR", max_length=8, title="Currency")

    def changed(self, **changes: object) -> Self:
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            first = error.errors()[0]
            field = str(first["loc"][0])
            title = type(self).model_fields[field].title or field
            raise GridLensError(
                f"{title}: {first['input']} cannot be used. {first['msg']}."
            ) from error


def read_settings(store: DatasetStore, dataset: Dataset) -> BankSettings:
    return store.read_settings(dataset, _NAME, BankSettings)


def change_settings(store: DatasetStore, dataset: Dataset, **changes: object) -> None:
    with store.workspace.lock(f"capacitor-{dataset.id}"):
        store.write_settings(dataset, _NAME, read_settings(store, dataset).changed(**changes))


def add_mark(store: DatasetStore, dataset: Dataset, mark: Mark) -> None:
    with store.workspace.lock(f"capacitor-{dataset.id}"):
        settings = read_settings(store, dataset)
        store.write_settings(dataset, _NAME, settings.changed(marks=(*settings.marks, mark)))


def parse_spectrum(text: str) -> tuple[tuple[int, float], ...]:
    """
    >>> parse_spectrum("5: 2.1, 7: 1.3")
    ((5, 2.1), (7, 1.3))
    """
    try:
        pairs = (part.split(":") for part in text.split(",") if part.strip())
        return tuple((int(order), float(pct.strip(" %"))) for order, pct in pairs)
    except ValueError as error:
        raise GridLensError(
            f'Harmonic voltages: "{text}" cannot be read. Write order and per cent, '
            'as in "5: 2.1, 7: 1.3".'
        ) from error

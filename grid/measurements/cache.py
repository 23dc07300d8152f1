"""What is slow to work out from a dataset, kept beside it. It can always be made again."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import FileLock

from grid.measurements.dataset import Dataset
from grid.measurements.store import DatasetStore
from grid.workspace.files import atomic_path

Arrays = Mapping[str, np.ndarray]


def cache_path(store: DatasetStore, dataset: Dataset, name: str, *inputs: object) -> Path:
    """It changes with the dataset's values, zone and columns, and with the other inputs."""
    facts = (dataset.version.id, dataset.site.timezone, inputs)
    described = dataset.model_dump_json(include={"columns"})
    key = hashlib.sha256(f"{facts!r} {described}".encode()).hexdigest()[:16]
    return store.folder(dataset) / "cache" / name / key


def one_at_a_time(path: Path) -> FileLock:
    """Held while making it. Whoever comes second waits, and then finds it made."""
    return FileLock(path.with_name(".lock"))


def remove_outdated(path: Path) -> None:
    """Everything else under the same name."""
    for other in path.parent.glob("[!.]*"):
        if other != path:
            other.unlink(missing_ok=True)


def kept_arrays(path: Path, make: Callable[[], Arrays]) -> Arrays:
    """Read-only and mapped from the file, so that only what is used is ever read."""
    try:
        table = _mapped(path)
    except FileNotFoundError:
        with one_at_a_time(path):
            if not path.exists():
                _write(path, make())
                remove_outdated(path)
            table = _mapped(path)
    forms = json.loads(table.schema.metadata[b"forms"])
    return {
        name: np.frombuffer(cell.chunk(0).values.to_numpy(), kind).reshape(shape, order="F")
        for (name, (kind, shape)), cell in zip(forms.items(), table.columns, strict=True)
    }


def _mapped(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _write(path: Path, arrays: Arrays) -> None:
    """One row, with each array's bytes in a cell."""
    contents = (array.ravel("F").view(np.uint8) for array in arrays.values())
    cells = [pa.LargeListArray.from_arrays([0, len(one)], pa.array(one)) for one in contents]
    forms = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    table = pa.table(cells, names=list(arrays), metadata={"forms": json.dumps(forms)})
    with atomic_path(path) as draft, pa.ipc.new_file(str(draft), table.schema) as file:
        file.write_table(table)

"""What `gridlens doctor` finds: versions, device, workspace and broker."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

from app.errors import explain
from app.jobs.records import JobRecords
from app.settings import Settings, current_workspace
from grid.errors import GridLensError
from grid.workspace.files import atomic_path
from grid.workspace.workspace import FORMAT_VERSION

_PACKAGES = (
    "gridlens",
    "dash",
    "tensorflow",
    "keras",
    "lightgbm",
    "pandas",
    "pandapower",
    "celery",
)
_LITTLE_DISK_BYTES = 500e6
_PROBE = (
    "from forecasting.models.tensorflow_start import network_device;"
    "print(network_device().description)"
)


@dataclass(frozen=True)
class Finding:
    text: str
    is_sound: bool = True


def examine() -> dict[str, Finding]:
    checks: dict[str, Callable[[], str]] = {
        "versions": _versions,
        "device": probe_device,
        "workspace": _workspace,
        "contents": _contents,
        "broker": _broker,
    }
    findings = {}
    for topic, check in checks.items():
        try:
            findings[topic] = Finding(check())
        except Exception as error:
            findings[topic] = Finding(explain(error), is_sound=False)
    return findings


def probe_device() -> str:
    """Asked of another process, so that this one never holds TensorFlow or a GPU's memory."""
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, text=True)
    if probe.returncode:
        cause = (probe.stderr.splitlines() or [f"exit code {probe.returncode}"])[-1]
        raise GridLensError(f"TensorFlow does not start ({cause}). Install GridLens again.")
    return probe.stdout.splitlines()[-1]


def check_contents() -> list[str]:
    """Read every manifest, and name each file that one of them needs and that is missing."""
    from forecasting.run_store import RunStore
    from grid.measurements.store import DatasetStore

    store, missing = DatasetStore(current_workspace()), []
    for dataset in store.all():
        runs = RunStore(store, dataset)
        needed = [store.table_path(dataset.id, dataset.version.id)]
        needed += [store.original_path(dataset.id, source.sha256) for source in dataset.sources]
        for record in runs.tasks(with_auxiliary=True):
            task = record.task
            needed += [runs.champion_folder(task, champion.id) for champion in record.champions]
            needed += [runs.folder(task) / "runs" / c.run_id / "run.json" for c in record.champions]
            needed += [runs.issue_path(task, issue, "parquet") for issue in runs.issues(task)]
            needed += [
                runs.model_folder(run, entry.model) / name
                for run in runs.runs(task)
                for entry in run.entries
                if entry.status == "done"
                for name in ("bands.json", "validation.parquet", "test.parquet")
            ]
        missing += [str(path) for path in needed if not path.exists()]
    return missing


def _versions() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return f"Python {platform.python_version()} on {platform.system()}; {packages}"


def _workspace() -> str:
    workspace = current_workspace()
    trial = workspace.folder("logs") / "doctor"
    with workspace.lock("doctor"):
        with atomic_path(trial) as draft:
            draft.write_text("writable")
        trial.unlink()
    free_bytes = shutil.disk_usage(workspace.root).free
    text = f"{workspace.root}, format {FORMAT_VERSION}, {free_bytes / 1e9:,.1f} GB free"
    if free_bytes < _LITTLE_DISK_BYTES:
        raise GridLensError(f"{text}. Free some space, with gridlens prune or by hand.")
    return text


def _contents() -> str:
    from app.access.accounts import Accounts
    from grid.measurements.reading.options import counted
    from grid.measurements.store import DatasetStore

    if missing := check_contents():
        raise GridLensError(
            f"{counted(len(missing), 'file')} missing, such as {missing[0]}. Restore a backup."
        )
    workspace = current_workspace()
    counts = {
        "dataset": len(DatasetStore(workspace).all()),
        "account": len(Accounts(workspace).all()),
        "active job": len(JobRecords(workspace).active()),
    }
    return f"{', '.join(counted(n, what) for what, n in counts.items())}; no file is missing"


def _broker() -> str:
    if Settings().broker_url is None:
        return "none is set, so models train on this machine"
    from app.jobs.broker import Broker

    broker = Broker()
    workers = [f"{name} ({', '.join(queues)})" for name, queues in broker.workers().items()]
    if not workers:
        raise GridLensError(
            f"Redis answers at {broker.address}, but no worker. Run gridlens worker."
        )
    return f"Redis at {broker.address}; workers: {'; '.join(workers)}"

"""A long waveform is analysed by a job, and the page is drawn again when that ends."""

import dash_mantine_components as dmc
from dash import Input, callback
from dash.development.base_component import Component

from app.datasets import current_store
from app.jobs.panel import start_job
from app.jobs.records import JobRecords
from app.page import DATASET_ID, redraw_page
from components.widgets import notice
from grid.quality.waveform.stored import StoredAnalysis

_AGAIN = "harmonics-analyse"


def waiting_notice(analysis: StoredAnalysis) -> Component:
    """Starts the job, unless it was stopped or failed before: then the operator decides."""
    jobs = JobRecords(analysis.store.workspace).all()
    last = next((job for job in reversed(jobs) if job.parameters == _parameters(analysis)), None)
    if last is not None and not last.is_active and last.status != "done":
        again = dmc.Button("Analyse it", id=_AGAIN, size="xs", ml="sm")
        return notice([f"This record has not been analysed. {last.message}", again])
    _start(analysis)
    rows = analysis.dataset.version.rows
    return notice(f"Analysing {rows:,} samples on each channel. You can use other pages meanwhile.")


def _parameters(analysis: StoredAnalysis) -> dict[str, str]:
    return {"dataset_id": analysis.dataset.id, "analysis": analysis.path.stem}


def _start(analysis: StoredAnalysis) -> None:
    dataset = analysis.dataset
    start_job("harmonics", f"Harmonics of {dataset.name}", dataset.id, _parameters(analysis))


@callback(Input(_AGAIN, "n_clicks"), DATASET_ID, prevent_initial_call=True)
def analyse_again(clicks: int | None, dataset_id: str) -> None:
    if clicks:
        store = current_store()
        _start(StoredAnalysis.of(store, store.get(dataset_id)))
        redraw_page()

"""Uploads and downloads, which stream: a callback would hold a whole file in memory."""

from urllib.parse import quote

from flask import Blueprint, Response, jsonify, request, send_file

from app.datasets import current_store
from app.errors import explain
from app.settings import current_workspace
from components.chart import file_stem
from grid.csv_export import csv_pieces
from grid.demo.samples import SAMPLES
from grid.errors import GridLensError
from grid.measurements.exporting import dataset_csv
from grid.measurements.uploads import Uploads

blueprint = Blueprint("data", __name__, url_prefix="/data")


@blueprint.errorhandler(Exception)
def refuse(error: Exception) -> Response:
    return Response(explain(error), 400, mimetype="text/plain")


@blueprint.post("/uploads")
def upload() -> Response:
    filename, size_bytes = request.args.get("name", ""), request.content_length or 0
    return jsonify(id=Uploads(current_workspace()).receive(filename, request.stream, size_bytes))


@blueprint.get("/samples/<filename>")
def download_sample(filename: str) -> Response:
    if filename not in SAMPLES:
        raise GridLensError("There is no such sample. Choose one on the Data page.")
    response = Response(csv_pieces(SAMPLES[filename].table().reset_index()), mimetype="text/csv")
    response.headers["Content-Disposition"] = f"attachment; filename={filename}"
    return response


@blueprint.get("/<dataset_id>/<any(raw, cleaned):view>.csv")
def download_table(dataset_id: str, view: str) -> Response:
    store = current_store()
    dataset = store.get(dataset_id)
    pieces = dataset_csv(store, dataset, cleaned=view == "cleaned")
    name = quote(file_stem(f"{dataset.label} {view}"))
    # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
    response = Response((p for part in (["\ufeff"], pieces) for p in part), mimetype="text/csv")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{name}.csv"
    return response


@blueprint.get("/<dataset_id>/originals/<sha256>")
def download_original(dataset_id: str, sha256: str) -> Response:
    store = current_store()
    dataset = store.get(dataset_id)
    source = next((source for source in dataset.sources if source.sha256 == sha256), None)
    if source is None:
        raise GridLensError(f'"{dataset.name}" has no such file. Choose one on the Data page.')
    name = "".join(filter(str.isprintable, source.filename))
    path = store.original_path(dataset.id, source.sha256)
    return send_file(path, "application/octet-stream", as_attachment=True, download_name=name)

"""Who may reach the dashboard: this machine's own browser, and nobody else."""

from urllib.parse import urlsplit

from flask import Flask, Response, request

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


def guard(server: Flask) -> None:
    server.before_request(_refuse_foreign_requests)
    server.after_request(_add_safety_headers)


def _refuse_foreign_requests() -> Response | None:
    """A web page elsewhere can aim a browser at loopback, directly or by rebinding its name."""
    host = request.headers.get("Host", "")
    origin = request.headers.get("Origin")
    if _is_loopback(host) and origin in (None, f"http://{host}"):
        return None
    return Response("GridLens answers only on this machine.\n", 403, mimetype="text/plain")


def _is_loopback(host: str) -> bool:
    try:
        return urlsplit(f"//{host}").hostname in LOOPBACK_HOSTS
    except ValueError:
        return False


def _add_safety_headers(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response

"""What every request passes first. Whatever is not let through here is refused."""

from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, g, redirect, request
from flask.typing import ResponseReturnValue

from app.access.sign_in import SIGN_IN, SIGN_OUT, add_sign_in, signed_in
from app.settings import LOOPBACK_HOSTS
from grid.workspace import Workspace
from grid.workspace.audit import acting_as
from grid.workspace.read_only import ReadOnlyError, read_only

_PUBLIC_PATHS = ("/healthz", SIGN_IN)
# A callback is a POST even if it only draws. The read-only workspace tells the two apart.
_VIEWERS_POSTS = ("/_dash-update-component", SIGN_OUT)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def guard(server: Flask, workspace: Workspace, scratch: Path, *, needs_login: bool) -> None:
    server.before_request(_refuse_foreign_origins)
    if needs_login:
        add_sign_in(server, workspace, scratch)
        server.before_request(lambda: _admit_account(workspace))
        server.teardown_request(lambda _error: g.pop("rights", ExitStack()).close())
    else:
        server.before_request(_admit_this_machine)
    server.after_request(_add_safety_headers)


def refusal(sentence: str, status: int = 403) -> Response:
    return Response(f"{sentence}\n", status, mimetype="text/plain")


def _refuse_foreign_origins() -> Response | None:
    """A page elsewhere can aim its visitor's browser at us."""
    host = request.headers.get("Host", "")
    if request.headers.get("Origin") in (None, f"http://{host}", f"https://{host}"):
        return None
    return refusal("This request came from another site. A proxy must pass the Host header on.")


def _admit_this_machine() -> Response | None:
    """A foreign name can be made to resolve to loopback, and a proxy speaks for anybody."""
    is_proxied = any(name in request.headers for name in _PROXY_HEADERS)
    if _is_loopback(request.headers.get("Host", "")) and not is_proxied:
        return None
    return refusal(
        "Without accounts, GridLens answers only on this machine. "
        "Behind a proxy, set GRIDLENS_BEHIND_PROXY=true."
    )


def _is_loopback(host: str) -> bool:
    try:
        return urlsplit(f"//{host}").hostname in LOOPBACK_HOSTS
    except ValueError:
        return False


def _admit_account(workspace: Workspace) -> ResponseReturnValue | None:
    if request.path in _PUBLIC_PATHS:
        return None
    account, is_reading = signed_in(), request.method in ("GET", "HEAD")
    if account is None:
        if is_reading and "text/html" in request.headers.get("Accept", ""):
            return redirect(f"{SIGN_IN}?{urlencode({'next': request.full_path.rstrip('?')})}")
        return refusal(f"Sign in first, at {SIGN_IN}.", 401)
    g.rights = ExitStack()
    g.rights.enter_context(acting_as(account.name))
    if account.role != "operator":
        g.rights.enter_context(read_only(workspace.root))
        if not (is_reading or request.path in _VIEWERS_POSTS):
            return refusal(str(ReadOnlyError()))
    return None


def _add_safety_headers(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if not request.path.startswith(("/assets/", "/_dash-component-suites/")):
        response.headers["Cache-Control"] = "no-store"
    return response

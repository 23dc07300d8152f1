"""Signing in and out, on Flask-Login."""

import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from flask import Flask, redirect, render_template_string, request
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from app.access.accounts import Account, Accounts
from app.access.guessing import WINDOW_S, Guesses
from grid.workspace import Workspace, audit

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_PAGE = Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8")
_SESSION_LASTS = timedelta(days=7)
_LARGEST_FORM_BYTES = 4096


class _User(UserMixin):
    def __init__(self, account: Account) -> None:
        self.account, self.id = account, account.token


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def signed_in() -> Account | None:
    return getattr(current_user, "account", None)


def add_sign_in(server: Flask, workspace: Workspace, scratch: Path) -> None:
    accounts, guesses = Accounts(workspace), Guesses(scratch / "guesses")
    server.secret_key = accounts.session_secret()
    server.session_interface = _Sessions()
    server.config.update(
        SESSION_COOKIE_NAME="gridlens",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=_SESSION_LASTS,
    )
    logins = LoginManager(server)
    # It ties a session to an address, which a laptop changes all day.
    logins.session_protection = None

    @logins.user_loader
    def load(token: str) -> _User | None:
        account = accounts.with_token(token)
        return _User(account) if account else None

    @server.get(SIGN_IN)
    def show_form() -> str:
        advice = "There is no account yet. On the server, run: gridlens user add NAME"
        return _form("" if accounts.all() else advice)

    @server.post(SIGN_IN)
    def sign_in() -> ResponseReturnValue:
        request.max_content_length = _LARGEST_FORM_BYTES
        name, address = request.form.get("username", ""), request.remote_addr or ""
        if not guesses.may_try(name, address):
            wait = f"Too many wrong passwords. Try again in {WINDOW_S // 60} minutes."
            return _form(wait, name), 429, {"Retry-After": str(WINDOW_S)}
        account = accounts.verified(name, request.form.get("password", ""))
        if account is None:
            return _form("The name or the password is wrong.", name), 401
        guesses.was_right(name, address)
        login_user(_User(account))
        # On a full disk, an operator must still get in to delete something.
        with suppress(OSError), audit.acting_as(account.name):
            audit.record(workspace, "signed in", account.name, f"from {address}")
        return redirect(_own_page(request.args.get("next", "")), 303)

    @server.post(SIGN_OUT)
    def sign_out() -> ResponseReturnValue:
        logout_user()
        return redirect(SIGN_IN, 303)


def _form(problem: str, name: str = "") -> str:
    return render_template_string(_PAGE, problem=problem, name=name)


def _own_page(wanted: str) -> str:
    """Signing in never leads to another site."""
    return wanted if re.fullmatch(r"/(\w[\w/.-]*)?(\?[!-~]*)?", wanted) else "/"

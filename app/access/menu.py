"""The signed-in account, in the top bar."""

from dash import Input, Output, callback, html
from dash.development.base_component import Component
from flask import current_app

from app.access.sign_in import SIGN_OUT, signed_in


def account_menu() -> Component:
    return html.Div(id="account")


@callback(Output("account", "children"), Input("account", "id"))
def show_account(_id: str) -> Component | None:
    account = signed_in() if hasattr(current_app, "login_manager") else None
    if account is None:
        return None
    return html.Form(
        [html.Span(f"{account.name} ({account.role})"), html.Button("Sign out", id="sign-out")],
        action=SIGN_OUT,
        method="post",
        className=f"account is-{account.role}",
    )

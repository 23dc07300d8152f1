"""`gridlens user` and `gridlens audit`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.output import AsJson, print_result

if TYPE_CHECKING:
    from app.access.accounts import Accounts

commands = typer.Typer()
user = typer.Typer(help="Add, list, change and remove accounts.", no_args_is_help=True)
commands.add_typer(user, name="user")


class Role(StrEnum):
    VIEWER = "viewer"
    OPERATOR = "operator"


@user.command()
def add(
    name: str,
    role: Annotated[Role, typer.Option(help="A viewer can change nothing.")] = Role.VIEWER,
) -> None:
    """Make an account. The password is asked for, or read from stdin."""
    accounts = _accounts()
    accounts.check_new_name(name)
    accounts.add(name, _password(), role.value)
    advice = f" To let them import and train: gridlens user role {name} operator"
    typer.echo(f'Added "{name}" as {role}.{advice if role == Role.VIEWER else ""}')


@user.command()
def password(name: str) -> None:
    """Set a new password, which signs the account out everywhere."""
    accounts = _accounts()
    accounts.set_password(accounts.named(name).name, _password())
    typer.echo(f'Changed the password of "{name}".')


@user.command()
def role(name: str, role: Role) -> None:
    """Change an account's role, from its next request on."""
    _accounts().set_role(name, role.value)
    typer.echo(f'"{name}" is now {role}.')


@user.command()
def remove(name: str) -> None:
    """Remove an account, which signs it out everywhere."""
    _accounts().remove(name)
    typer.echo(f'Removed "{name}".')


@user.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the accounts."""
    rows = [{"name": account.name, "role": account.role} for account in _accounts().all()]
    text = "\n".join(f"{row['name']}: {row['role']}" for row in rows)
    print_result({"users": rows}, text or "There is no account.", as_json=as_json)


@commands.command()
def audit(
    last: Annotated[int, typer.Option(min=1, help="How many events.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Print who imported, deleted, trained or promoted what, the newest first."""
    from app.settings import current_workspace
    from grid.workspace.audit import events

    found = events(current_workspace(), last)
    lines = [
        f"{e.time:%Y-%m-%d %H:%M:%S} UTC  {e.user} {e.action} {e.subject!r}"
        + (f": {e.detail!r}" if e.detail else "")
        for e in found
    ]
    result = {"events": [event.model_dump(mode="json") for event in found]}
    print_result(result, "\n".join(lines) or "Nothing is on record yet.", as_json=as_json)


def _accounts() -> "Accounts":
    from app.access.accounts import Accounts
    from app.settings import current_workspace

    return Accounts(current_workspace())


def _password() -> str:
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().rstrip("\r\n")

"""Accounts, with hashed passwords, in one document of the workspace."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from werkzeug.security import check_password_hash, generate_password_hash

from grid.errors import GridLensError
from grid.workspace import Workspace, audit
from grid.workspace.files import atomic_path, read_model, write_model

FOLDER = "access"
_SHORTEST_PASSWORD, _LONGEST_PASSWORD, _LONGEST_NAME = 8, 256, 64

Role = Literal["viewer", "operator"]


class Account(BaseModel, frozen=True):
    name: str
    role: Role
    password_hash: str
    # What a session holds. A new password makes a new one, which ends every session.
    token: str


class _Stored(BaseModel):
    accounts: dict[str, Account] = {}


@dataclass(frozen=True)
class Accounts:
    workspace: Workspace

    def all(self) -> list[Account]:
        return list(self._read().accounts.values())

    def with_token(self, token: str) -> Account | None:
        return next((account for account in self.all() if account.token == token), None)

    def verified(self, name: str, password: str) -> Account | None:
        account = self._read().accounts.get(name_key(name))
        if account is None:
            # As slow as a wrong password, so that the time does not tell which names exist.
            generate_password_hash(password)
            return None
        return account if check_password_hash(account.password_hash, password) else None

    def add(self, name: str, password: str, role: Role) -> None:
        with self._changing() as accounts:
            self.check_new_name(name)
            accounts[name_key(name)] = Account(name=name, role=role, **_credentials(password))
        audit.record(self.workspace, "added account", name, role)

    def check_new_name(self, name: str) -> None:
        if not 0 < len(name) <= _LONGEST_NAME or not all(c.isalnum() or c in "._-@" for c in name):
            raise GridLensError(
                f"Give the account a name of 1 to {_LONGEST_NAME} letters, digits, or . _ - @"
            )
        if name_key(name) in self._read().accounts:
            raise GridLensError(
                f'The account "{name}" exists. Change it with gridlens user password or role.'
            )

    def set_password(self, name: str, password: str) -> None:
        with self._changing() as accounts:
            accounts[name_key(name)] = self.named(name).model_copy(update=_credentials(password))
        audit.record(self.workspace, "changed password", name)

    def set_role(self, name: str, role: Role) -> None:
        with self._changing() as accounts:
            accounts[name_key(name)] = self.named(name).model_copy(update={"role": role})
        audit.record(self.workspace, "changed role", name, role)

    def remove(self, name: str) -> None:
        with self._changing() as accounts:
            del accounts[name_key(self.named(name).name)]
        audit.record(self.workspace, "removed account", name)

    def named(self, name: str) -> Account:
        account = self._read().accounts.get(name_key(name))
        if account is None:
            raise GridLensError(f'There is no account "{name}". See gridlens user list.')
        return account

    def session_secret(self) -> bytes:
        """Made on first use, and the same for every web worker."""
        path = self.workspace.folder(FOLDER) / "secret"
        with self.workspace.lock("accounts"):
            if not path.exists():
                with atomic_path(path) as draft:
                    draft.write_bytes(secrets.token_bytes(32))
        return path.read_bytes()

    def _read(self) -> _Stored:
        return read_model(self.workspace.folder(FOLDER) / "accounts.json", _Stored) or _Stored()

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Account]]:
        with self.workspace.lock("accounts"):
            stored = self._read()
            yield stored.accounts
            write_model(self.workspace.folder(FOLDER) / "accounts.json", stored)


def name_key(name: str) -> str:
    return name.strip().casefold()


def _credentials(password: str) -> dict[str, str]:
    if not _SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise GridLensError(
            f"Choose a password of {_SHORTEST_PASSWORD} to {_LONGEST_PASSWORD} characters."
        )
    return {"password_hash": generate_password_hash(password), "token": secrets.token_hex(16)}

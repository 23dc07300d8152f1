import io

import pytest
from flask import Flask

from app.access.accounts import Accounts
from app.access.guard import guard

PASSWORD = "a long password"


@pytest.fixture
def client_of(workspace, tmp_path):
    def make(needs_login):
        server = Flask(__name__)
        guard(server, workspace, tmp_path, needs_login=needs_login)
        server.add_url_rule("/page", view_func=lambda: "measurements", methods=["GET", "POST"])
        return server.test_client()

    return make


@pytest.fixture
def client(client_of, workspace):
    Accounts(workspace).add("Olga", PASSWORD, "operator")
    return client_of(needs_login=True)


def sign_in(client, password=PASSWORD, name="olga", **options):
    return client.post("/sign-in", data={"username": name, "password": password}, **options)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8050"}, 200),
        ({"Host": "[::1]:8050", "Origin": "http://[::1]:8050"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Host": "localhost:8050", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost:8050", "Origin": "http://localhost:9000"}, 403),
        ({"Host": "localhost:8050", "Origin": "null"}, 403),
        ({"Host": "localhost:8050", "X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
def test_without_accounts_only_this_machine_is_answered(client_of, headers, status):
    assert client_of(needs_login=False).post("/page", headers=headers).status_code == status


def test_a_session_lasts_from_signing_in_to_signing_out(client):
    assert client.get("/page").status_code == 401
    cookie = sign_in(client).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Lax" in cookie
    assert client.post("/page").text == "measurements"
    assert client.post("/page", headers={"Origin": "http://other.example"}).status_code == 403
    client.post("/sign-out")
    assert client.get("/page").status_code == 401


def test_the_cookie_is_secure_over_https(client):
    assert "Secure" in sign_in(client, base_url="https://localhost").headers["Set-Cookie"]


def test_a_session_is_good_for_every_worker_and_after_a_restart(client, client_of):
    sign_in(client)
    other = client_of(needs_login=True)
    other.set_cookie("gridlens", client.get_cookie("gridlens").value)
    assert other.get("/page").status_code == 200


def test_changes_to_an_account_reach_its_open_sessions(client, workspace):
    accounts = Accounts(workspace)
    sign_in(client)
    accounts.set_role("olga", "viewer")
    assert (client.get("/page").status_code, client.post("/page").status_code) == (200, 403)
    accounts.set_password("olga", "another password")
    assert client.get("/page").status_code == 401
    sign_in(client, "another password")
    accounts.remove("olga")
    assert client.get("/page").status_code == 401


def test_five_wrong_passwords_bar_that_machine_but_no_other(client):
    assert [sign_in(client, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert sign_in(client, name="OLGA ").status_code == 429
    assert sign_in(client, environ_base={"REMOTE_ADDR": "192.0.2.2"}).status_code == 303


def test_the_form_shows_a_name_as_text_and_takes_no_large_body(client):
    assert "<b>" not in sign_in(client, name='"><b>').text
    assert sign_in(client, "x" * 10_000).status_code == 413


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/losses?dataset=1", "/losses?dataset=1"), ("//other.example", "/"), ("/\\other", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(client, wanted, reached):
    assert sign_in(client, query_string={"next": wanted}).headers["Location"] == reached


def test_accounts_from_the_command_line(gridlens, workspace, monkeypatch):
    def add(name, password, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\n"))
        return gridlens("user", "add", name, *options)

    assert add("olga", PASSWORD, "--role", "operator").code == 0
    assert add("victor", PASSWORD).code == 0
    assert "exists" in add("Olga", PASSWORD).stderr
    assert "letters" in add("../x", PASSWORD).stderr
    assert "8 to 256" in add("ben", "short").stderr
    assert gridlens("user", "list", "--json").json["users"] == [
        {"name": "olga", "role": "operator"},
        {"name": "victor", "role": "viewer"},
    ]
    assert Accounts(workspace).verified("olga", PASSWORD)
    assert PASSWORD not in (workspace.root / "access" / "accounts.json").read_text()
    assert "added account 'victor'" in gridlens("audit").stdout

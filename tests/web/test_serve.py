"""The command. Whatever address it asks for, these tests let it listen only on loopback."""

import os
import signal
import socket
import threading
import webbrowser
from types import SimpleNamespace

import httpx
import pytest

from dicewright.errors import DicewrightError
from dicewright.web import server
from tests.web.party import Caller, Party
from tests.web.serving import Server


@pytest.fixture
def serve(cli, tmp_path, monkeypatch):
    """Runs the command up to the moment that it would wait for requests."""
    bound, create_server = [], socket.create_server

    def on_loopback(address, **options):
        bound.append(address[0])
        return create_server(("127.0.0.1", address[1]), **options)

    monkeypatch.setattr(socket, "create_server", on_loopback)
    monkeypatch.setattr(server, "run", lambda app, listener, ready: ready())

    def start(*options):
        result = cli("serve", "--port", 0, "--data", tmp_path / "data", *options)
        result.bound = bound[-1] if bound else None
        return result

    return start


def fake_network(monkeypatch, **adapters):
    found = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)])
        for name, ip in adapters.items()
    ]
    monkeypatch.setattr(server.ifaddr, "get_adapters", lambda: found)


def test_it_listens_on_loopback_and_opens_the_link_that_it_prints(serve, monkeypatch):
    opened, done = [], threading.Event()
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(webbrowser, "open", lambda link: (opened.append(link), done.set()))
    result = serve()
    assert done.wait(10)
    assert result.bound == "127.0.0.1"
    assert f"GM's link: {opened[0]}\n" in result.out


def test_the_gm_s_link_is_the_same_each_time_until_it_is_replaced(serve):
    def token(*options):
        return serve("--no-open", *options).out.split()[2].partition("#")[2]

    assert token() == token() != token("--new-link") == token()


def test_lan_picks_the_address_that_phones_reach_and_shows_a_code(serve, monkeypatch):
    fake_network(
        monkeypatch, lo="127.0.0.1", docker0="172.17.0.1", v6=("::1", 0, 0), wlan0="192.168.1.20"
    )
    result = serve("--no-open", "--lan")
    assert result.bound == "0.0.0.0"
    assert "http://192.168.1.20:" in result.out
    assert "█" in result.out
    assert "--url: 172.17.0.1." in result.out


def test_lan_with_no_network_says_so(serve, monkeypatch):
    fake_network(monkeypatch, lo="127.0.0.1")
    assert "no network" in serve("--no-open", "--lan").err


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("HTTPS://Dice.Example:443/", "https://dice.example"),
        ("https://dice.example:8443", "https://dice.example:8443"),
        ("10.0.0.7", "http://10.0.0.7:8765"),
    ],
)
def test_url_is_read_as_a_browser_would_send_it(typed, url):
    assert server.reach_of(8765, lan=False, url=typed).url == url


def test_a_url_with_a_path_is_refused():
    with pytest.raises(DicewrightError, match="no path"):
        server.reach_of(8765, lan=False, url="https://dice.example/table")


def test_a_port_in_use_and_a_folder_that_is_a_file_are_explained(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert (result.status, "--port" in result.err) == (2, True)
    (tmp_path / "file").touch()
    result = cli("serve", "--port", 0, "--data", tmp_path / "file" / "data")
    assert (result.status, "--data" in result.err) == (2, True)


@pytest.mark.skipif(os.name != "posix", reason="Ctrl-C is sent as a POSIX signal.")
def test_a_shared_server_names_its_address_in_links_and_stops_cleanly(tmp_path, capfd):
    with (
        Server(tmp_path, "--url", "den.local") as running,
        httpx.Client(base_url=running.url, timeout=30, trust_env=False) as client,
    ):
        assert client.get("/join", headers={"Host": f"den.local:{running.port}"}).status_code == 200
        party = Party(Caller(client, running.token), "blades")
        assert party.gm.get("/invite")["url"].startswith(f"http://den.local:{running.port}/join#")
        with party.gm.stream() as events:
            next(events)
            running.process.send_signal(signal.SIGINT)
            assert list(events) == []
        assert running.process.wait(30) == 0
    assert capfd.readouterr().err == ""

import pytest
from fastapi.testclient import TestClient

from dicewright.web.app import create_app
from dicewright.web.guards import MAX_BODY, Rate, Reach
from tests.web.party import Caller, fault

LAN = Reach(lan=True, names=frozenset({"den.local"}))


@pytest.mark.parametrize(
    ("host", "alone", "on_a_lan"),
    [
        ("127.0.0.1:8765", True, True),
        ("LOCALHOST:8765", True, True),
        ("[::1]:8765", True, True),
        ("192.168.1.20:8765", False, True),
        ("den.local:8765", False, True),
        ("rebound.example", False, False),
        ("localhost.rebound.example", False, False),
        ("127.0.0.1.rebound.example", False, False),
        ("rebound.example@127.0.0.1", False, False),
        ("127.0.0.1:8765/x", False, False),
        ("", False, False),
    ],
)
def test_which_hosts_are_known(host, alone, on_a_lan):
    assert (Reach().knows(host), LAN.knows(host)) == (alone, on_a_lan)


@pytest.mark.parametrize("path", ["/", "/api/v1/rulesets", "/static/icon.svg", "/openapi.json"])
def test_another_host_gets_nothing(client, path):
    assert client.get(path).status_code == 200
    assert "--lan" in fault(client.get(path, headers={"Host": "rebound.example"}), 400)["message"]


@pytest.mark.parametrize("origin", ["http://other.example", "null", "http://127.0.0.1:9", ""])
def test_another_origin_cannot_act_even_with_a_token(party, origin):
    def note(origin):
        body = {"command": "note", "text": "Hello"}
        headers = party.gm.headers | {"Origin": origin}
        return party.gm.client.post(f"{party.gm.base}/commands", json=body, headers=headers)

    before = party.gm.get()["seq"]
    fault(note(origin), 403)
    assert party.gm.get()["seq"] == before
    assert note("http://127.0.0.1").status_code == 200


def test_a_proxy_s_address_is_a_known_host_and_origin(tmp_path):
    url = "https://dice.example"
    client = TestClient(create_app(tmp_path, Reach(url=url)), base_url=url)
    assert client.get("/", headers={"Origin": url}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/play", "/static/js/play.js", "/missing", "/api/v1/link"])
def test_every_reply_has_the_policy(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"
    assert "access-control-allow-origin" not in headers


def test_a_body_is_limited_whether_or_not_it_says_its_size(gm):
    assert fault(gm.ask("POST", "/campaigns", content=b" " * MAX_BODY), 422)
    for content in (b" " * (MAX_BODY + 1), iter([b" " * MAX_BODY, b" "])):
        assert fault(gm.ask("POST", "/campaigns", content=content), 413)["kind"] == "too_large"


def test_only_the_gm_may_send_a_large_import(gm, party):
    content = b"x" * (MAX_BODY + 1)
    fault(gm.ask("POST", "/imports", content=content), 422)
    fault(Caller(gm.client, party.fighter.token).ask("POST", "/imports", content=content), 413)


def test_a_bucket_empties_and_refills():
    rate = Rate(per_second=2, burst=3)
    assert [rate.allows("a", 1, 0) for _ in range(4)] == [True, True, True, False]
    assert rate.allows("b", 1, 0)
    assert [rate.allows("a", 1, 0.5) for _ in range(2)] == [True, False]
    assert [rate.allows("a", 1, 1000) for _ in range(4)] == [True, True, True, False]


def test_a_flood_of_made_up_tokens_is_one_caller_and_does_not_stop_the_gm(tmp_path):
    app = create_app(tmp_path, rate=Rate(per_second=0, burst=3))
    client = TestClient(app, base_url="http://127.0.0.1")
    replies = [Caller(client, f"guess-{n}").ask("GET", "/link") for n in range(4)]
    assert [reply.status_code for reply in replies] == [401, 401, 401, 429]
    assert replies[-1].headers["retry-after"] == "1"
    assert Caller(client, app.state.links.ensure("gm").token).get("/link")["role"] == "gm"


@pytest.mark.parametrize("path", ["/static/%2e%2e/app.py", "/static/..%2flinks.py", "/static/%00"])
def test_static_files_are_only_the_static_files(client, path):
    fault(client.get(path), 404)

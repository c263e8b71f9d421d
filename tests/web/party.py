"""A GM and players who speak to the API, through a test client or over a socket."""

import json
from contextlib import contextmanager

from dicewright.characters import sample_text


class Caller:
    def __init__(self, client, token, base="/api/v1"):
        self.client = client
        self.token = token
        self.base = base
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def at(self, campaign):
        return Caller(self.client, self.token, f"/api/v1/campaigns/{campaign}")

    def ask(self, method, path="", body=None, key=None, **options):
        headers = self.headers | ({"Idempotency-Key": key} if key else {})
        return self.client.request(method, self.base + path, json=body, headers=headers, **options)

    def get(self, path="", **params):
        return good(self.ask("GET", path, params=params)).json()

    def post(self, path, body, key=None):
        return good(self.ask("POST", path, body, key)).json()

    def do(self, command, **fields):
        return self.post("/commands", {"command": command, **fields})

    def attempt(self, command, **fields):
        return self.ask("POST", "/commands", {"command": command, **fields})

    @contextmanager
    def stream(self, headers=None, **params):
        """Yields an iterator of (event, data). It needs a real server."""
        headers = self.headers | (headers or {})
        with self.client.stream("GET", f"{self.base}/events", headers=headers, params=params) as r:
            assert r.status_code == 200
            yield _events(r.iter_lines())


def _events(lines):
    event = None
    for line in lines:
        if line.startswith("event: "):
            event = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield event, json.loads(line.removeprefix("data: "))


def good(response):
    assert response.is_success, response.text
    return response


def fault(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]


class Party:
    """A new campaign with these samples seated, each an attribute: `party.fighter`."""

    def __init__(self, gm, ruleset, *samples, title="The Toll Bridge", **fields):
        made = gm.post("/campaigns", {"title": title, "ruleset": ruleset, **fields})
        self.id, self.file = made["id"], made["file"]
        self.gm = gm.at(self.id)
        self.guest = Caller(gm.client, self.gm.get("/invite")["token"]).at(self.id)
        for sample in samples:
            setattr(self, sample.replace("-", "_"), self.seat(text=sample_text(sample)))

    def seat(self, **claim):
        return Caller(self.gm.client, self.guest.post("/seats", claim)["token"]).at(self.id)

import pytest
from fastapi.testclient import TestClient

from dicewright.web.app import create_app
from dicewright.web.guards import Rate
from tests.web.party import Caller, Party


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """One for the module, since each new application starts new workers."""
    app = create_app(tmp_path_factory.mktemp("campaigns"), rate=Rate(1e6, 1e6))
    with TestClient(app, base_url="http://127.0.0.1") as running:
        yield running


@pytest.fixture
def gm(client):
    return Caller(client, client.app.state.links.ensure("gm").token)


@pytest.fixture
def party(gm):
    return Party(gm, "peoples-die", "fighter", "rogue")

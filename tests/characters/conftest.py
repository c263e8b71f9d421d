import pytest

from dicewright import characters


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def copy_of(folder):
    """Writes a sample to a file of its own."""

    def copy(name):
        path = folder / f"{name}.toml"
        path.write_bytes(characters.sample_text(name).encode())
        return path

    return copy

from pathlib import Path

import pytest


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the working folder, which is the test's own, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write_file


@pytest.fixture
def house(write):
    def write_rule(text, extends="peoples-die", name="house.toml"):
        return write(name, f'format = 1\nextends = "{extends}"\n{text}')

    return write_rule

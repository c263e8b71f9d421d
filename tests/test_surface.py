from tests.surface import commands, recorded, surface


def test_nothing_that_was_released_has_gone():
    assert len(recorded()) > 1000
    assert sorted(recorded() - surface()) == []


def test_every_help_has_an_example():
    assert [path for path, one in commands() if "dicewright " not in (one.epilog or "")] == []

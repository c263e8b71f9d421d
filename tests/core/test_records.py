import pickle
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from dicewright.support.records import mutable_record, quick_record, record

TWINS = [
    (record, dataclass(frozen=True)),
    (quick_record, dataclass(slots=True, unsafe_hash=True)),
    (mutable_record, dataclass),
]


@record
class Clock:
    size: int


def declared(decorate):
    @decorate
    class Timer:
        size: int
        notes: list = field(default_factory=list, compare=False)
        owner: str = field(default="GM", repr=False, hash=False)

        def __post_init__(self):
            if self.size < 1:
                raise ValueError(self.size)

    return Timer


def outcome(act, *arguments):
    try:
        return act(*arguments)
    except (TypeError, ValueError, FrozenInstanceError) as error:
        return type(error)


@pytest.mark.parametrize(("ours", "theirs"), TWINS)
@pytest.mark.parametrize(
    "act",
    [
        lambda timer: repr(timer(4)),
        lambda timer: asdict(replace(timer(4, owner="Vex"), size=6)),
        lambda timer: [timer(4) == one for one in (timer(4, ["x"]), timer(4, [], ""), (4, "GM"))],
        lambda timer: [hash(timer(4)) == hash(one) for one in (timer(4, [0], "Vex"), timer(5))],
        lambda timer: timer(4).notes is timer(4).notes,
        lambda timer: setattr(timer(4), "size", 5),
        lambda timer: delattr(timer(4), "size"),
        lambda timer: timer(),
        lambda timer: timer(4, colour="red"),
        lambda timer: timer(0),
        lambda timer: timer.__match_args__,
        lambda timer: timer(4, size=4),
        lambda timer: timer(4, [], "GM", 5),
        lambda timer: timer(owner="Vex", colour="red", size=4),
    ],
)
def test_a_record_does_what_a_dataclass_does(ours, theirs, act):
    assert outcome(act, declared(ours)) == outcome(act, declared(theirs))


def test_a_record_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(Clock(4))) == Clock(4)


def test_a_subclass_that_is_used_first_leaves_its_base_whole():
    base = declared(record)

    class Hidden(base):
        pass

    assert Hidden(4) == Hidden(4) != base(4)
    assert asdict(base(4)) == {"size": 4, "notes": [], "owner": "GM"}

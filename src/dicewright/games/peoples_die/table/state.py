"""The state of a People's Die table."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field

from dicewright.games.peoples_die.catalog import ATTRIBUTES, SKILLS
from dicewright.games.peoples_die.harm import FOE_FATIGUE_TRACK, MOST_HARM, STABILIZE_TRIES
from dicewright.games.peoples_die.pool import traits
from dicewright.games.peoples_die.tracks import BACKLASH_SIZE, SYMBOL_STATES
from dicewright.support.validation import choice
from dicewright.table.play import Play, aside
from dicewright.table.state import Count, Record, Size, State

Band = Literal["close", "near", "far", "absent"]
Armor = Literal["none", "light", "medium", "heavy"]
Effect = Literal["limited", "standard", "great"]
Benefit = Literal["boon", "position", "flourish", "big-effect"]
Steps = Annotated[int, Field(ge=-1_000, le=1_000)]
# For what every roll makes by itself. Built first, it serves the state too, and is not built twice.
_BUILT_FIRST = ConfigDict(defer_build=False)


class Turn(Record):
    """What is still in hand this round. `attacks` are those left of a `flurry` talent."""

    action: bool = True
    move: bool = True
    disengaged: bool = False
    attacks: Count = 0
    flurry: str = ""


class Edge(Record):
    """Something that waits for the next roll. Only one that `lasts` outlives its scene."""

    source: str
    position: Steps = 0
    effect: Steps = 0
    dice: Steps = 0
    helper: bool = False
    action_only: bool = False
    lasts: bool = False


class Threat(Record):
    foe: str
    harm: Count
    ranged: bool = False
    free: bool = False
    staggered: bool = False


class Ruling(Record):
    """A blow of which the GM has yet to say how much lands, as after a Partial."""

    source: str
    target: str
    harm: Count
    pierce: Count = 0
    secret: bool = False

    def __str__(self) -> str:
        return f"{self.source}'s Harm {self.harm} blow on {self.target}"


class Spirit(Record):
    cap: Size
    leash: Count = 0
    soothed: bool = False


class Due(Record):
    """A full track, until the GM says what it costs."""

    track: Literal["Backlash", "Corruption", "Promise", "Leash"]
    subject: str = ""
    cap: Size = 1

    def __str__(self) -> str:
        return f"{self.track}: {self.subject}" if self.subject else self.track


class Terms(Record):
    """The terms of a roll, whether it is called for or made; None where they are left open."""

    model_config = _BUILT_FIRST

    attribute: str | None = None
    skill: str | None = None
    dv: Size | None = None
    position: str | None = None
    effect: Effect | None = None
    dice: Steps = 0
    tags: list[str] = []
    related: bool = False
    exempt: bool = False
    timer: str | None = None
    note: str = ""
    weapon: str | None = None
    range: str | None = None
    boon: bool = False
    asset: str | None = None
    follower: str | None = None
    use: list[str] = []
    assist: str | None = None

    def __str__(self) -> str:
        """A timer may be hidden, so it goes unsaid."""
        band = self.range and f"at {self.range.title()}"
        parts = [
            traits(self.attribute, self.skill) or "a roll",
            " ".join(filter(None, (self.weapon, band))),
            self.dv and f"DV {self.dv}",
            self.position and self.position.title(),
            self.effect and f"{self.effect.title()} Effect",
            self.dice and f"{self.dice:+} dice",
            self.boon and "a Boon on Position",
            *(f"with {one}" for one in (self.asset, self.follower, *self.use) if one),
            self.assist and f"an Assist by {self.assist}",
        ]
        return ", ".join(str(part) for part in parts if part) + aside(self.note)


class Purpose(Record):
    """What a roll is for, and so what must be booked once it is scored."""

    model_config = _BUILT_FIRST

    kind: Literal[
        "roll",
        "oppose",
        "attack",
        "resist",
        "stabilize",
        "treat",
        "cast",
        "rite",
        "restore",
        "sing",
        "summon",
    ] = "roll"
    subject: str = ""
    amount: int = 0
    pierce: Count = 0
    fatigue: Count = 0


class OpenRoll(Record):
    """A roll between its throw and its score."""

    model_config = _BUILT_FIRST

    title: str
    pool: Size
    parameters: dict[str, bool | int | str]
    effect: Effect
    items: list[tuple[str, str]]
    steps: list[tuple[str, str]]
    typed: bool
    timer: str | None
    purpose: Purpose
    benefits: list[Benefit]
    throw: Any
    basis: dict[str, int]


class Character(Record):
    not_set = ("sheet", "call", "roll")
    on_sheet = (*ATTRIBUTES, *SKILLS, "xp", "armor", "shield", "patron")
    gm_only = ("owed",)
    waits: ClassVar = {"roll": "roll in progress", "call": "call"}

    sheet: str
    boons: Count = 0
    # Boons from secret rolls, which would give the outcome away if paid before the scene ends.
    owed: Count = 0
    fatigue: Count = 0
    harm: Annotated[int, Field(ge=0, le=MOST_HARM)] = 0
    stable: bool = False
    failed_tries: Count = 0
    dead: bool = False
    broken: list[str] = []

    turn: Turn = Field(default_factory=Turn)
    edges: list[Edge] = []
    defending: bool = False
    dashed: bool = False
    hiding: bool = False
    protecting: str | None = None
    openings: list[str] = []
    threats: list[Threat] = []

    # How often each limited thing has been done in the period.
    scene: dict[str, Count] = {}
    session: dict[str, Count] = {}
    kept_up: list[str] = []

    backlash: Count = 0
    obligation: dict[str, Count] = {}
    symbols: dict[str, Annotated[str, choice(SYMBOL_STATES, "state of a Symbol")]] = {}
    corruption: Count = 0
    promises: dict[str, Count] = {}
    spirits: dict[str, Spirit] = {}
    dues: list[Due] = []
    marks: list[str] = []

    last_successes: int | None = None
    call: Terms | None = None
    roll: OpenRoll | None = None

    @property
    def status(self) -> str:
        if self.dead:
            return "dead"
        if self.harm < MOST_HARM:
            return "ok"
        if self.stable:
            return "stable"
        return "doomed" if self.failed_tries >= STABILIZE_TRIES else "dying"


class Foe(Record):
    gm_only = ("dv", "blow", "pool", "limit")

    dv: Size | None = None
    blow: Count = 1
    armor: Armor = "none"
    pool: Annotated[int, Field(ge=1, le=1_000)] | None = None
    limit: Size = MOST_HARM
    harm: Count = 0
    range: Band = "near"
    turn: Turn = Field(default_factory=Turn)
    fatigue: Count = 0
    fatigue_track: Size = FOE_FATIGUE_TRACK
    staggered: bool = False

    @property
    def down(self) -> bool:
        return self.harm >= self.limit

    def end_stagger(self) -> bool:
        """Whether the attack that it now makes is a staggered one."""
        was, self.staggered = self.staggered, False
        return was


class Options(Record):
    backlash_size: Size = BACKLASH_SIZE
    limit_failure_boons: bool = False


class GameState(State):
    not_set = (*State.not_set, "ranges", "rulings")

    characters: dict[str, Character] = {}
    foes: dict[str, Foe] = {}
    options: Options = Field(default_factory=Options)
    sb: Count = 0
    surplus: Count = 0
    # Whether the scene has had its SB for Complications, and whether anything was rolled in it.
    scene_opened: bool = False
    scene_played: bool = False
    downtime: bool = False
    round: Count = 0
    ambush: list[str] = []
    # Each pair is kept once, under the name that sorts first.
    ranges: dict[str, dict[str, Band]] = {}
    rulings: list[Ruling] = []

    def range(self, one: str, other: str) -> Band:
        first, second = sorted((one, other))
        foe = self.foes.get(one) or self.foes.get(other)
        return self.ranges.get(first, {}).get(second) or (foe.range if foe else "near")

    def nearby(self, one: str, other: str) -> bool:
        return self.range(one, other) in ("close", "near")

    def place(self, one: str, other: str, band: Any) -> None:
        first, second = sorted((one, other))
        self.ranges.setdefault(first, {})[second] = band

    def anyone(self, name: str) -> Character | Foe:
        return self.characters.get(name) or self.foes[name]

    def can_act(self, name: str) -> bool:
        if name in self.foes:
            return not self.foes[name].down
        return name in self.characters and self.characters[name].status == "ok"

    def engaged(self, name: str) -> list[str]:
        """The able enemies at Close range."""
        enemies = self.characters if name in self.foes else self.foes
        return [e for e in enemies if self.can_act(e) and self.range(name, e) == "close"]


Table = Play[GameState]

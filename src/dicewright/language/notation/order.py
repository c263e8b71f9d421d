"""The kinds of modifier, and the order in which each dialect lets them act."""

from collections.abc import Sequence
from itertools import groupby

from dicewright.language.notation.dialects import Meaning, Trait
from dicewright.language.notation.draft import Draft
from dicewright.language.notation.grammar import COUNTS, EXPLOSIONS, PENALTIES, SHOWN_ONLY, Modifier

REROLLS = {Meaning.REROLL, Meaning.REROLL_ONCE}
UNIQUES = {Meaning.UNIQUE, Meaning.UNIQUE_ONCE}
ADD_ONCE = {Meaning.EXPLODE_ONCE, Meaning.ADD_ONE}
THROWS = REROLLS | EXPLOSIONS | UNIQUES | ADD_ONCE
CLAMPS = {Meaning.MINIMUM, Meaning.MAXIMUM}
KEEPS = {Meaning.KEEP, Meaning.DROP}
SCORES = COUNTS | PENALTIES | {Meaning.MARGIN}

_USUAL = (REROLLS, UNIQUES, ADD_ONCE, EXPLOSIONS, CLAMPS, KEEPS)
_FIXED = ({Meaning.MINIMUM}, {Meaning.MAXIMUM}, EXPLOSIONS, REROLLS, UNIQUES, KEEPS)


def in_order(draft: Draft, modifiers: Sequence[Modifier]) -> list[list[Modifier]]:
    """The modifiers that change dice, in the order that they act. Those in a list act as one."""
    acting = [one for one in modifiers if one.meaning not in SCORES | SHOWN_ONLY]
    if draft.dialect.has(Trait.FIXED_ORDER):
        return [[one] for one in _in_fixed_order(draft, acting)]
    if not draft.dialect.has(Trait.WRITTEN_ORDER):
        staged = [one for stage in _USUAL for one in acting if one.meaning in stage]
        return _runs(staged, {Meaning.EXPLODE_ONCE})
    closing = SCORES | CLAMPS if draft.dialect.has(Trait.READS_AS_THROWN) else SCORES
    for first in (one for one in modifiers if one.meaning in closing):
        barred = THROWS | (CLAMPS if first.meaning in SCORES else SCORES - {Meaning.MARGIN})
        if any(later.meaning in barred and later.at > first.at for later in modifiers):
            raise draft.error(f"Write '{first.word}' last: what follows would undo it.", first.at)
    return _runs(acting, THROWS | KEEPS if draft.dialect.has(Trait.KEEPS_ADD_UP) else set())


def _runs(modifiers: Sequence[Modifier], joining: set[Meaning]) -> list[list[Modifier]]:
    runs = groupby(modifiers, lambda one: one.meaning if one.meaning in joining else one.at)
    return [list(run) for _, run in runs]


def _in_fixed_order(draft: Draft, modifiers: Sequence[Modifier]) -> list[Modifier]:
    """In rpg-dice-roller, a keep and a drop each choose from all of the dice. Here they act in
    turn, so they are put in the order that gives the same result."""
    last: dict[tuple[int, str], Modifier] = {}
    for one in modifiers:
        stage = next(at for at, meanings in enumerate(_FIXED) if one.meaning in meanings)
        kind = one.meaning.value[0] + one.test.sign if one.test and one.meaning in KEEPS else ""
        key = stage, kind
        if key in last:
            draft.warn(f"{draft.dialect.title} heeds only the last '{one.word}' on the same dice.")
        last[key] = one
    kinds = {kind: one for (_, kind), one in last.items()}
    if "kh" in kinds and "kl" in kinds:
        raise draft.error("Keep from one end, and drop from the other.", kinds["kl"].at)
    order = ["", "dl", "kh", "dh"] if "kh" in kinds else ["", "dh", "kl", "dl"]
    return [last[key] for key in sorted(last, key=lambda key: (key[0], order.index(key[1])))]

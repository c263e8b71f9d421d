"""Modifiers after a closing bracket, which act on the dice inside it or on its totals."""

import re
from collections.abc import Sequence
from math import inf

from dicewright.language.notation.dialects import Meaning, Trait
from dicewright.language.notation.dice import Dice, Totals, together
from dicewright.language.notation.draft import DieKind
from dicewright.language.notation.grammar import Modifier, has_dice, is_dice
from dicewright.language.notation.modifiers import Modified, Number, Reader
from dicewright.language.notation.numbers import (
    ONE,
    Whole,
    added,
    over_one_denominator,
    ratio,
    settled,
)
from dicewright.language.notation.order import KEEPS, SCORES
from dicewright.language.notation.values import between
from dicewright.language.notation.warnings import doubt_braces
from dicewright.support.descent import Syntax
from dicewright.support.names import listed

# For each way to explode, the one that comes to the same sum on a single die.
_SAME_SUM = {
    "explode": "compound",
    "compound": "compound",
    "explode_penetrate": "penetrate",
    "penetrate": "penetrate",
}


def modified_group(reader: Reader, tree: Syntax) -> Number | Modified:
    group, modifiers = tree.args[0], tree.text
    if group.kind == "braces" and len(group.args) == 1:
        return _one_in_braces(reader, group, modifiers)
    doubt_braces(reader.draft, tree)
    part = _as_dice(reader, group, sorted_=_needs_sorting(reader, modifiers))
    part.modify(modifiers)
    return part.finished(modifiers)


def _needs_sorting(reader: Reader, modifiers: Sequence[Modifier]) -> bool:
    """The one highest or lowest total is a plain `max` or `min`, which is much cheaper."""
    ranks = [(one, one.test) for one in modifiers if one.test and one.test.sign in ("h", "l")]
    return any(
        one.meaning is Meaning.DROP or reader.constant(test.number) > 1 for one, test in ranks
    )


def pool_of(reader: Reader, tree: Syntax, items: Sequence[Syntax]) -> Modified:
    parts = [_as_dice(reader, item) for item in items]
    dice = together(*(part.dice for part in parts))
    return Modified(reader, dice, f"{_each(parts)} as one pool", tree)


def _each(parts: Sequence[Number | Modified]) -> str:
    return listed(f"({part.words})" if "," in part.words else part.words for part in parts)


def _as_dice(reader: Reader, tree: Syntax, *, sorted_: bool = False) -> Modified:
    pooled = reader.draft.dialect.has(Trait.BRACES_POOL) and is_dice(tree)
    if tree.kind == "set" or (tree.kind == "braces" and not pooled):
        many = sorted_ and sum(map(has_dice, tree.args)) > 2
        found = _rolls_as_dice(reader, tree) if many else None
        return found or _totals(reader, tree, [reader.number(item) for item in tree.args])
    part = _as_dice(reader, tree.args[0]) if tree.kind == "bracket" else reader.read(tree)
    if isinstance(part, Number):
        return _totals(reader, tree, [part])
    part.start = tree.at
    return part


def _totals(reader: Reader, tree: Syntax, parts: Sequence[Number]) -> Modified:
    tops, bottom = over_one_denominator(settled(part.value) for part in parts)
    if bottom.value is None:
        message = "Round a total that is divided by dice before it is kept or counted."
        raise reader.draft.error(message, tree.at)
    words = f"{_each(parts)} as {'one total' if len(parts) == 1 else 'separate totals'}"
    found = Modified(reader, Totals(tops), words, tree, bottom.value)
    found.error = sum(part.value.error for part in parts)
    return found


def _rolls_as_dice(reader: Reader, tree: Syntax) -> Modified | None:
    """Each total as one die, if all are whole numbers, and each has an end or is a lone die."""
    draft, readers = reader.draft, [reader.apart() for _ in tree.args]
    parts = [inner.number(item) for inner, item in zip(readers, tree.args, strict=True)]
    tops = [part.value.top for part in parts if part.value.bottom.value == 1]
    if len(tops) < len(parts):
        return None
    rolls = [
        (inner, top, _lone_exploding_die(inner, top))
        for inner, top in zip(readers, tops, strict=True)
    ]
    # As totals, one or two endless ones are quick enough, and may keep an exact mean.
    endless = [lone for _, top, lone in rolls if top.high - top.low == inf]
    if not all(endless) or len(endless) in (1, 2):
        return None
    dice: list[Dice] = []
    for inner, top, lone in rolls:
        if (keys := lone) is None:
            rule = draft.add("rules", "roll", inner.draft.data(top))
            keys = {"die": draft.add("dice", rule, {"rule": rule, "tally": "total"})}
        dice.append(draft.throw(DieKind(keys, None, between(top.low, top.high), ""), ONE))
        if labels := dict.fromkeys(one["label"] for one in inner.draft.thrown if "label" in one):
            draft.thrown[-1]["label"] = ", ".join(labels)
    return Modified(reader, together(*dice), f"{_each(parts)} as separate totals", tree)


def _lone_exploding_die(inner: Reader, total: Whole) -> dict[str, str] | None:
    """The keys of a group for `d8!`, `d8!p` or `d8!! + 1`, as one die that adds to itself."""
    data = inner.draft.data(total)
    if data.keys() != {"format", "groups", "tallies"} or len(data["groups"]) != 1:
        return None
    ((name, group),) = data["groups"].items()
    die, keys = group.get("die", ""), {key: group[key] for key in group.keys() - {"die", "label"}}
    trigger = next((key for key in _SAME_SUM if keys == {"count": 1, key: "top"}), None)
    found = re.fullmatch(rf"sum\({name}\)( [-+] [0-9]{{1,5}})?", total.text)
    if not (trigger and die[1:].isdecimal() and found):
        return None
    return {"die": die, _SAME_SUM[trigger]: "top", "modifier": f"0{found[1] or ''}"}


def _one_in_braces(
    reader: Reader, tree: Syntax, modifiers: Sequence[Modifier]
) -> Number | Modified:
    """`{4d6+2d8+1}`: some rollers apply a modifier to its dice, and some to its sum."""
    inner, has = tree.args[0], reader.draft.dialect.has
    keeps = [one for one in modifiers if one.meaning in KEEPS]
    scores = [one for one in modifiers if one.meaning in SCORES]
    each_die = has(Trait.COUNTS_IN_GROUP) or (has(Trait.BRACES_POOL) and is_dice(inner))
    if scores and has(Trait.BRACES_POOL) and not each_die:
        _refuse_two_readings(reader, tree, scores[0])
    on_dice = (keeps and has(Trait.KEEPS_IN_GROUP)) or (scores and each_die)
    if not on_dice or not has_dice(inner):
        total = _totals(reader, tree, [reader.number(inner)])
        total.modify(() if has(Trait.KEEPS_IN_GROUP) else keeps)
        return total.finished(scores)
    dice, bonus = _dice_and_bonus(reader, inner)
    if keeps and has(Trait.FIXED_ORDER):
        _refuse_second_keep(reader, inner, keeps[0])
    pool = pool_of(reader, tree, dice)
    pool.modify(keeps)
    if scores and each_die:
        pool.add_to_each(bonus)
        return pool.scored(scores)
    if not bonus and not scores:
        return pool
    value, words = pool.summed()
    summed = Number(added(value, "+", ratio(bonus)), f"({words}, plus {bonus})" if bonus else words)
    return _totals(reader, tree, [summed]).scored(scores) if scores else summed


def _dice_and_bonus(reader: Reader, tree: Syntax) -> tuple[list[Syntax], int]:
    terms = tree.args if tree.kind == "sum" else (tree,)
    signs = [1, *(int(f"{sign}1") for sign, _ in tree.text)] if tree.kind == "sum" else [1]
    dice, bonus = [], 0
    for sign, term in zip(signs, terms, strict=True):
        if is_dice(term) and has_dice(term) and sign > 0:
            dice.append(term)
        elif not has_dice(term) and (number := reader.constant(term)).denominator == 1:
            bonus += sign * int(number)
        else:
            message = "To keep or count single dice, the braces can only add up dice and numbers."
            raise reader.draft.error(message, term.at)
    return dice, bonus


def _refuse_second_keep(reader: Reader, inner: Syntax, keep: Modifier) -> None:
    modified = (node for node in inner.walk() if node.kind == "modified")
    if any(one.meaning in KEEPS for node in modified for one in node.text):
        raise reader.draft.error(
            f"{reader.draft.dialect.title} would choose among the dropped dice too. To choose "
            "among those that are left, use no dialect.",
            keep.at,
        )


def _refuse_two_readings(reader: Reader, tree: Syntax, count: Modifier) -> None:
    if [node.args[0].text for node in tree.walk() if node.kind == "dice"] in ([], [1]):
        return
    draft = reader.draft
    end = draft.text.rindex("}", 0, count.at)
    inside = draft.text[tree.at + 1 : end]
    total = inside if end + 1 == count.at else draft.text[tree.at : count.at]
    raise draft.error(
        "Rollers disagree on this. To test each die, use the dialect roll20. To test the total, "
        f"write {draft.respelt(tree.at, count.at, f'sum({total})')}",
        count.at,
    )

"""Spellings that other rollers read another way. Each warning ends with the other spelling."""

import re

from dicewright.language.notation.dialects import Meaning
from dicewright.language.notation.draft import Draft
from dicewright.language.notation.grammar import SHOWN_ONLY, has_dice, is_dice
from dicewright.support.descent import Syntax


def doubt_times(draft: Draft, product: Syntax) -> None:
    for (sign, at), left, right in zip(product.text, product.args, product.args[1:], strict=False):
        if sign != "x":
            continue
        if left.kind == "number" and has_dice(right):
            draft.warn(
                f"'x' multiplies, though some rollers repeat the roll. For {left.text} separate "
                f"rolls, roll this {left.text} times: {draft.text[right.at :]}"
            )
        elif right.kind == "number" and _is_one_term(left) and "!" not in draft.text[left.at : at]:
            exploding = draft.respelt(at, right.at, "!")
            draft.warn(
                "'x' multiplies, as * does, though in Foundry it explodes. "
                f"To explode, write {exploding}"
            )


def _is_one_term(tree: Syntax) -> bool:
    return tree.kind == "dice" or (tree.kind == "modified" and tree.args[0].kind == "dice")


def doubt_die(draft: Draft, dice: Syntax) -> None:
    count, sides = dice.args
    if sides.kind == "number" and sides.text in (66, 666) and not draft.dialect.chosen:
        digits = "d6*100+d6*10+d6" if sides.text == 666 else "d6*10+d6"
        draft.warn(
            f"d{sides.text} is one die with {sides.text} sides, though many games mean a d6 for "
            f"each digit. For {'that' if count.text == 1 else 'one of those'}, write {digits}"
        )


def doubt_braces(draft: Draft, modified: Syntax) -> None:
    braces = modified.args[0]
    acting = [one for one in modified.text if one.meaning not in SHOWN_ONLY]
    if draft.dialect.chosen or braces.kind != "braces" or not acting or not is_dice(braces):
        return
    if all(map(_is_one_die, braces.args)):
        return
    end = draft.text.rindex("}", 0, modified.text[0].at)
    totals = draft.respelt(braces.at, end + 1, f"({draft.text[braces.at + 1 : end]})")
    draft.warn(
        "Braces make one pool of single dice, though other rollers take each part's total. "
        f"For totals, write {totals}"
    )


def _is_one_die(tree: Syntax) -> bool:
    if tree.kind == "modified":
        adding = (Meaning.EXPLODE, Meaning.EXPLODE_ONCE, Meaning.ADD_ONE, Meaning.PENETRATE)
        if any(one.meaning in adding for one in tree.text):
            return False
    if tree.kind == "dice":
        return bool(tree.args[0].text == 1)
    return len(tree.args) == 1 and _is_one_die(tree.args[0])


def doubt_count(draft: Draft, chain: Syntax) -> None:
    """In `5+d20>=15` the test is of the last dice alone."""
    *others, last = chain.args
    if (at := _only_test(draft, last, others)) is None:
        return
    whole = _with_sum(draft, chain, at)
    draft.warn(f"The test counts only the last dice. To compare the whole sum, write {whole}")


def doubt_target(draft: Draft, chain: Syntax) -> None:
    """In `d20>=10+d4` the d4 is added to the result of the test, and not to its target."""
    first, *others = chain.args
    if (at := _only_test(draft, first, others)) is None:
        return
    keeps_one = re.search(r"(?i)k[hl]?1?\s*$", draft.text[chain.at : at])
    if first.text[-1].at == at and (keeps_one or _is_one_die(first)):
        whole = _with_sum(draft, chain, at)
        draft.warn(f"The target is only the number after the sign. For all the rest, write {whole}")


def _only_test(draft: Draft, part: Syntax, others: list[Syntax]) -> int | None:
    """Where this part's test is, unless a dialect or another test leaves no doubt."""
    return None if draft.dialect.chosen or any(map(_test_at, others)) else _test_at(part)


def _with_sum(draft: Draft, chain: Syntax, test_at: int) -> str:
    return draft.respelt(chain.at, test_at, f"sum({draft.text[chain.at : test_at].strip()})")


def _test_at(tree: Syntax) -> int | None:
    bare = (one.at for one in tree.text if not one.word) if tree.kind == "modified" else iter(())
    return next(bare, None)

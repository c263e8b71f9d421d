"""Values whose names look like dice, such as `df` or `d2`. In a throw, the die is what is read."""

import re
from collections.abc import Iterator

from dicewright.language.doubts.readings import Doubt
from dicewright.language.rulefile import model
from dicewright.language.rulefile.templates import lowered

_DIE = r"d(?:f|[0-9]+)\b"


def names_like_dice(rules: model.RuleFile) -> Iterator[Doubt]:
    names = {*rules.parameters, *rules.terms, *(rules.procedure.names if rules.procedure else ())}
    texts = [one.dice.written for one in rules.rolls() if one.dice]
    for action in model.actions_in(rules.procedure.steps) if rules.procedure else ():
        if isinstance(action, model.Throws):
            texts += action.texts.values()
            names -= {name for name in action.dice if _is_named_after_its_die(action, name)}
    for written in texts:
        for word in re.findall(rf"(?<![\w)]){_DIE}", text := lowered(written.text)):
            if word in names and word != text:
                doubt = (
                    f"In a throw, '{word}' is a die, and not the value of that name. If you mean "
                    "the value, give it another name."
                )
                yield written, doubt


def _is_named_after_its_die(throws: model.Throws, name: str) -> bool:
    """As in `throw.d20 = "d20 + 5"`."""
    if isinstance(rule := throws.dice[name], model.GroupRule):
        return rule.dice is not None and any(die.name.lower() == name for die in rule.dice.dice)
    return rule.dice is not None and name in re.findall(_DIE, lowered(rule.dice.written.text))

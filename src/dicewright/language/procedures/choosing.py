"""Compiling a step's choices, and the re-rolls that may follow them."""

from collections.abc import Mapping
from typing import Literal

from dicewright.dice.pool import MAX_DICE
from dicewright.language.arithmetic import FALSE, add
from dicewright.language.nodes import Const, Dependent, Dice, Node, View, drawn_from
from dicewright.language.parsing.syntax import Formula
from dicewright.language.procedures import instructions as do
from dicewright.language.procedures.instructions import Expression, Whole
from dicewright.language.procedures.listing import Listing
from dicewright.language.rulefile import model
from dicewright.language.rulefile.document import identifier


class Choosing:
    def __init__(self, out: Listing) -> None:
        self._out = out
        self.chosen_from: dict[int, set[int]] = {}
        """For dice that were chosen, the hands that they were chosen from."""
        policy = identifier(str(out.scope.parameters.get("policy", "")))
        self._policy: Mapping[str, Formula] = out.rule.policies.get(policy, {})

    def start_options(self) -> None:
        """A named option is false until it is chosen."""
        for action in model.actions_in(self._out.rule.steps) if self._out.rule.aim else ():
            for name, option in action.options.items() if isinstance(action, model.Chooses) else ():
                if self._kind_of_choice(name, option) == "named":
                    key = self._out.names.declare(name, "flag", option.source).key
                    self._out.made.start.setdefault(key, False)

    def _kind_of_choice(self, name: str, option: model.Selection) -> str:
        if option.source.tree.kind == "span":
            return "number"
        return "dice" if name in self._out.dice or option.count else "named"

    def choose(self, action: model.Chooses) -> None:
        kinds = {self._kind_of_choice(*option) for option in action.options.items()}
        if "named" not in kinds:
            for name, option in action.options.items():
                self._choose_some(name, option)
            return
        if len(kinds) > 1 or any(option.when for option in action.options.values()):
            raise action.written.error(
                'A named option is just a name and a condition, as in stop = "true". To choose '
                "a number or dice as well, use another step."
            )
        names = tuple(action.options)
        if len(names) == 1:
            raise action.written.error(
                f"'{names[0]}' is the only option, so it would always be taken. To let the player "
                f'decline it, add another, as in choose = ["{names[0]}", "decline"].'
            )
        inputs = [self._out.condition(option.source) for option in action.options.values()]
        policy = tuple(map(self._policy.get, names)) if self._policy.keys() & names else ()
        inputs += [self._out.condition(formula) if formula else FALSE for formula in policy]
        writes = tuple(self._out.names.by_group[name].key for name in names)
        self._out.add(do.Choose(action.written, tuple(inputs), writes, "named", names, policy))

    def _choose_some(self, name: str, option: model.Selection) -> None:
        source, fixed = option.source, self._policy.get(name)
        policy = (fixed,) if fixed else ()
        inputs: tuple[Expression, ...]
        kind: Literal["number", "dice"] = "number" if source.tree.kind == "span" else "dice"
        if kind == "number":
            if option.count:
                raise option.count.error("'count' is for a choice of dice, and this is a number.")
            inputs = (*self._range(source), *map(self._out.number, policy))
        else:
            counts = self._range(option.count) if option.count else (FALSE, Const(MAX_DICE))
            inputs = (self._out.view(source), *counts, *map(self._out.view, policy))
        key = self._out.names.declare(name, kind, source).key
        if kind == "dice":
            self.chosen_from.setdefault(key, set()).update(self._homes(inputs[0]))
        self._out.add(do.Choose(source, inputs, (key,), kind, (name,), policy, bool(option.when)))
        if option.when:

            def allowed(holds: bool) -> None:
                if not holds:
                    message = "It chooses what the choice's 'when' does not allow."
                    raise fixed.error(message) if fixed else do.NotAllowedError

            self._out.add(do.Check(option.when, (self._out.condition(option.when),), (), allowed))

    def _range(self, formula: Formula) -> tuple[Node, Node]:
        """The ends of `2`, `0..2`, `>= 1` or `<= boons`."""
        tree = formula.tree
        parts = tree.args if tree.kind in ("span", "bound") else [tree]
        ends = list(map(self._out.binder(formula).number, parts))
        sign = tree.text[0] if tree.kind == "bound" else "=="
        if sign == "!=":
            raise formula.error("Write how many as 2, 0..2, >= 1 or <= 3.")
        low = FALSE if sign[0] == "<" else add([(1, ends[0])], int(sign == ">"))
        return low, Const(MAX_DICE) if sign[0] == ">" else add([(1, ends[-1])], -int(sign == "<"))

    def _homes(self, dice: Expression) -> set[int]:
        """The hands that these dice lie in. Chosen dice still lie where they were chosen from."""
        if isinstance(dice, Dependent):
            return {key for case in self._out.names.cases(dice) for key in self._homes(case)}
        assert isinstance(dice, View)
        keys = (self._out.names.holder(Dice(group))[0] for group in drawn_from(dice))
        return {home for key in keys for home in self.chosen_from.get(key, [key])}

    def reroll(self, written: Formula) -> None:
        held = self._out.names.by_group.get(written.text.strip().lower())
        if held and not held.holds_dice:
            raise written.error(
                f"'{held.name}' holds only a total. To roll it again, give the step a 'throw' of "
                "that name."
            )
        homes = self._homes(dice := self._out.view(written))
        if len(homes) > 1:
            raise written.error("Re-roll the dice of one name at a time, each in its own step.")
        for key in homes:
            if any(isinstance(one, do.Draw) and key in one.writes for one in self._out.code):
                raise written.error("Cards are not re-rolled. Draw others in their place.")
            self._out.add(do.Lift(written, (Whole(key), dice), (key,)))
            self._out.add(do.Land(written, (Whole(key),), (key,)))

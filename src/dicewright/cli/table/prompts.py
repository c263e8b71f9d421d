"""A roll with a person at the terminal. Each answer is a command, so stopping loses nothing."""

from collections.abc import Callable, Sequence

import click

from dicewright.cli.common import say, warn
from dicewright.cli.table.view import print_advice, print_entries, print_preview
from dicewright.dice.sources import NeedFaceError
from dicewright.errors import DicewrightError, InexactError, TooBigError
from dicewright.support.budget import budget
from dicewright.support.names import listed, printable
from dicewright.table import Campaign, RefusedError
from dicewright.table.changes import Json
from dicewright.table.choices import Choice, Prompt
from dicewright.table.prompts import before_throw, prompt_for

_ODDS_SECONDS = 3.0
_MOST_OPTIONS = 12
_REAL = "real"


def print_waiting(campaign: Campaign, name: str) -> None:
    """With nobody to ask, say how a roll in progress can go on."""
    if prompt := prompt_for(campaign, name, advice=False):
        if prompt.situation:
            say(prompt.situation)
        for choice in (one for one in prompt.choices[:_MOST_OPTIONS] if one.advice):
            say(f"  {choice.label}: {choice.advice}")
        say(f"Go on with {listed(prompt.steps, 'or')}.", "dim")


def _ask(question: str) -> str:
    answer: str = click.prompt(printable(question), default="", show_default=False, err=True)
    return answer.strip()


def _until_it_works(question: str, act: Callable[[str], object]) -> None:
    while True:
        try:
            act(_ask(question))
        except RefusedError:
            raise
        except DicewrightError as error:
            warn(str(error))
        else:
            return


class Conversation:
    def __init__(self, campaign: Campaign, override: bool, seed: int | None) -> None:
        self._campaign = campaign
        self._override = override
        self._seed = seed

    def hold(self, said: Json) -> None:
        """Give the command, then ask all that the roll which it begins or changes asks."""
        name, model = said.get("name", ""), self._campaign.commands[said["command"]]
        before = prompt_for(self._campaign, name, advice=False)
        if not (before and said == {"command": before.steps[-1], "name": name}):
            self._give(said | {"pause": True} if "pause" in model.model_fields else said)
            if before and prompt_for(self._campaign, name, advice=False) == before:
                return
        while prompt := prompt_for(self._campaign, name):
            try:
                self._answer(prompt)
            except (click.Abort, KeyboardInterrupt):
                way = f"dicewright table {prompt.steps[-1]} '{name}'"
                warn(f"\nThe roll is kept. Go on with: {way}")
                raise

    def _answer(self, prompt: Prompt) -> None:
        if (read := prompt.read) is None:
            self._give(prompt.choices[0].command)
            return
        if prompt.advice:
            print_advice(prompt.advice)

        def act(answer: str) -> None:
            try:
                meant = read(answer)
                self._answer(meant) if isinstance(meant, Prompt) else self._do(meant)
            except RefusedError as error:
                raise DicewrightError(error.message) from None

        *lines, question = prompt.question.split("\n")
        for line in lines:
            say(line)
        _until_it_works(question, act)

    def _give(self, said: Json) -> None:
        previews = self._campaign.commands[said["command"]].spec.previews
        self._throw(said) if previews else self._do(said)

    def _do(self, said: Json) -> None:
        """Give a command, asking for each real die that it turns out to need."""
        try:
            result = self._campaign.execute(said, override=self._override, seed=self._seed)
        except NeedFaceError as need:
            if "their_faces" in said:  # Either side's dice could be the ones that ran out.
                raise
            _until_it_works(
                f"{need.die.request} for {need.why}",
                lambda face: self._do(said | {"faces": f"{said.get('faces', '')} {face}"}),
            )
            return
        self._seed = None if self._seed is None else self._seed + 1
        print_entries(result.entries)

    def _throw(self, said: Json) -> None:
        try:
            with budget(_ODDS_SECONDS):
                preview = self._campaign.preview(said)
        except (InexactError, TooBigError):
            self._ask_for_faces(said, (), dice_are_listed=True)
            return
        except DicewrightError:
            preview = None  # The command itself says what is wrong, if anything is.
        if preview is None or (preview["refusals"] and not self._override):
            self._do(said)
            return
        print_preview(preview)
        rules = self._campaign.ruleset.rules
        # A roll that begins with a card, a choice or a whole roll has no dice to list beforehand.
        if not (preview["dice"] or rules.procedure or rules.rolled):
            self._do(said)
            return
        others = before_throw(self._campaign.view(), said, preview)
        self._ask_for_faces(said, others, dice_are_listed=bool(preview["dice"]))

    def _ask_for_faces(self, said: Json, others: Sequence[Choice], dice_are_listed: bool) -> None:
        if "faces" in said or self._seed is not None:
            self._do(said)
            return

        def act(answer: str) -> None:
            for choice in others:
                if answer.lower() in (choice.key, choice.key[:1]):
                    return self._throw(choice.command)
            if answer.lower() == _REAL and not dice_are_listed:
                return self._do(said | {"faces": ""})
            return self._do(said | {"faces": answer} if answer else said)

        more = "".join(f", or {choice.key[:1]} for {choice.label}" for choice in others)
        own = "your own faces" if dice_are_listed else f"'{_REAL}' to use your own dice or cards"
        _until_it_works(f"Enter to throw, or type {own}{more}", act)

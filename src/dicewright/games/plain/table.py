"""Rolls by any ruleset."""

from dicewright.dice.pool import parse_pool
from dicewright.games.plain import commands
from dicewright.games.plain.state import GameState, OpenRoll, Player, Table, Terms
from dicewright.support.names import find_name, printable
from dicewright.support.validation import in_field
from dicewright.table import procedures, shared
from dicewright.table.bare import throw_bare
from dicewright.table.calls import make_call, on_the_call
from dicewright.table.game import TableRules


def _terms(play: Table, command: commands.Call | commands.Roll) -> Terms:
    rules, pools = play.ruleset, {}
    for key in ("pool", "versus"):
        with in_field(key):
            typed = getattr(command, key)
            pools[key] = typed and str(parse_pool(typed, rules.die, rules.rules.dice))
    parameters = shared.parameters(play, command.parameters)
    return Terms(**pools, parameters=parameters, note=command.note)


def join(play: Table, command: commands.Join) -> None:
    play.state.drop_idle_foes()
    with in_field("name"):
        name = play.new_combatant(command.name)
    play.state.characters[name] = Player()
    play.tell("add", f"{name} joins the table.", name)


def call(play: Table, command: commands.Call) -> None:
    def answer(trial: Table, name: str) -> None:
        if command.pool is not None or play.previewing:
            roll(trial, commands.Roll(name=name))

    make_call(play, command, _terms(play, command), answer)


def _answer(play: Table, player: Player | None, given: Terms) -> Terms:
    if player is None or player.call is None or play.secret:
        return given
    asked, player.call = player.call, None
    parameters = {
        key: on_the_call(play, key, asked.parameters.get(key), given.parameters.get(key))
        for key in asked.parameters | given.parameters
    }
    return Terms(
        pool=on_the_call(play, "the pool", asked.pool, given.pool),
        versus=on_the_call(play, "a contest against", asked.versus, given.versus),
        parameters=parameters,
        note=given.note or asked.note,
    )


def roll(play: Table, command: commands.Roll) -> None:
    seated = find_name(command.name, [*play.state.characters, *play.state.foes])
    name = seated or printable(command.name)
    if not play.actor.gm:
        name = play.character(name)
    if name in play.state.rolling and not (play.secret or play.previewing):
        play.require(False, "one roll at a time", f"{name} has a choice to make first.")
        play.state.hold(name, None)
    terms = _answer(play, play.state.characters.get(name), _terms(play, command))
    parameters = shared.with_table_parameters(play, terms.parameters)
    # Nobody else may see a secret roll wait.
    asks = command.pause and not (play.previewing or play.secret)
    if asks and command.pick_die is None and play.ruleset.in_play(parameters).rules.procedure:
        from dicewright.games.plain.choosing import go_on, setup_of

        if setup_of(play, terms, parameters).has_steps:
            typed = command.faces is not None
            begun = OpenRoll(terms=terms, parameters=parameters, typed=typed, asks_rerolls=True)
            return go_on(play, name, begun, command.faces)
    command = command.model_copy(update={"versus": terms.versus})
    return throw_bare(play, name, command, terms.pool, terms.parameters, terms.note)


TABLE = TableRules(
    GameState,
    [
        {commands.Join: join, commands.Call: call, commands.Roll: roll},
        procedures.HANDLERS,
        "dicewright.games.plain.choosing",
    ],
)

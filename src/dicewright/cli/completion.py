"""`dicewright completion`."""

import click

from dicewright.cli.common import examples


@click.command("completion", epilog=examples("completion bash >> ~/.bashrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands in a shell."""
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    print(completer(ctx.find_root().command, {}, "dicewright", "_DICEWRIGHT_COMPLETE").source())

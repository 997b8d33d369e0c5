import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from cwm_cli.cli.options import quiet_option

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@quiet_option
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    Examples:
      eval "$(cwm completion bash)"
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "cwm", "_CWM_COMPLETE").source())

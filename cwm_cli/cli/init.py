import click

from cwm_cli.api.examples import example_names, example_spec
from cwm_cli.cli.options import quiet_option


@click.command("init")
@click.argument(
    "example",
    default="tanh",
    shell_complete=lambda _, __, start: [
        name for name in example_names() if name.startswith(start)
    ],
)
@quiet_option
def command(example: str) -> None:
    """Print a commented example spec. An unknown EXAMPLE lists them all.

    \b
    Examples:
      cwm init > experiment.yaml
      cwm init motorcycle > motorcycle.yaml
    """
    click.echo(example_spec(example), nl=False)

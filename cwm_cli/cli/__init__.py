"""The `cwm` command: options in, messages out."""

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

import click

from cwm_cli.cli import completion, fit, forecast, init, predict, run, sample, score, sweep
from cwm_cli.cli.messages import printable
from cwm_cli.cli.options import quiet_option
from cwm_cli.errors import CwmError
from cwm_cli.version import __version__


def _discard_output() -> None:
    """What could not be written must not fail once more as Python exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Commands(click.Group):
    """Turns every expected failure into a message and an exit status."""

    def invoke(self, context: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up, as for Ctrl-C
            if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
                signal.signal(signal.SIGHUP, signal.default_int_handler)  # unless under nohup
        try:
            return super().invoke(context)
        except BrokenPipeError:
            _discard_output()
            return None
        except OSError as error:
            _discard_output()
            place = error.filename or "Cannot write the output"
            message, status = f"Error: {place}: {error.strerror or error}.", 1
        except CwmError as error:
            message, status = f"Error: {error}", error.exit_status
        except MemoryError:
            message, status = "Error: out of memory. Use fewer rows, clusters or inputs.", 1
        except KeyboardInterrupt:
            message, status = "Interrupted. Earlier results are as they were.", 130
        click.echo(printable(message), err=True)
        raise click.exceptions.Exit(status)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cwm")
@quiet_option
def main() -> None:
    """Cluster-weighted modelling: predict a whole distribution, and watch EM learn it.

    \b
    Examples:
      cwm sweep --clusters 1,2,3,8
      cwm fit lab.xlsx --target yield
      cwm predict outputs/lab new.csv
    """


for module in (run, sweep, fit, predict, score, sample, forecast, init, completion):
    main.add_command(module.command)

"""The command line. Commands are thin, and import what is slow only when they run."""

import os
import sys
from typing import Any

import click

from whyrank.cli.authoring import check, convert, schema
from whyrank.cli.deciding import compare, explain, improve, rank, report
from whyrank.cli.init import init
from whyrank.cli.learning import inspect, similar, suggest, train
from whyrank.cli.output import notice
from whyrank.cli.teaching import teach
from whyrank.errors import WhyrankError

COMMANDS = [
    init,
    check,
    rank,
    explain,
    compare,
    improve,
    report,
    train,
    suggest,
    teach,
    similar,
    inspect,
    convert,
    schema,
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of their use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WhyrankError as error:
            notice(str(error))
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            # Python flushes once more as it exits, which would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group(
    cls=_Commands,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="whyrank")
def main() -> None:
    """Rank alternatives, and say why.

    MODEL is a .yaml or .why model file, or a saved .whyrank file.
    """

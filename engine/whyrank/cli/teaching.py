"""`whyrank teach`: ask for the verdicts that would teach the most, and learn from each at once."""

import sys
from typing import TYPE_CHECKING

import click

from whyrank.cli import options
from whyrank.cli.output import notice, prose_width, write
from whyrank.errors import WhyrankError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from whyrank.model import Model
    from whyrank.render.layout import Block
    from whyrank.spec import Outcome

SKIP, STOP = ("s", "skip"), ("q", "quit", "stop")


@click.command()
@options.with_model()
@click.option("--count", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
@options.outcome
def teach(model: "Model", count: int | None, outcome: str | None) -> None:
    """Ask for your verdict on telling examples, and learn from each."""
    from whyrank.teaching import Lesson

    lesson = Lesson(model, outcome)
    _tell(lesson.say("start"))
    try:
        while lesson.added != count and (question := lesson.question()):
            _tell(question)
            verdicts = {}
            for about in model.spec.outcomes:
                if (verdict := _ask(lesson.say("ask", about)[0].text, about)) is None:
                    lesson.skip()
                    break
                verdicts[about.name] = verdict
            else:
                _tell(lesson.learn(verdicts))
    except EOFError:
        pass
    finally:
        _tell(lesson.say("done"))


def _tell(blocks: "Sequence[Block]") -> None:
    from whyrank.render import layout

    write([f"\n{layout.text(blocks, prose_width())}\n"], None)


def _ask(prompt: str, outcome: "Outcome") -> float | None:
    """A score or a class's position, or None to skip. To stop is to end the input."""
    from whyrank.escaping import escape_controls
    from whyrank.teaching import verdict

    while True:
        write([f"\n{escape_controls(prompt)} "], None)
        line = sys.stdin.readline()
        try:
            return verdict(line.strip(), outcome)  # first, since a class may be called s or q
        except WhyrankError as error:
            if not line or line.strip().lower() in STOP:
                raise EOFError from None
            if line.strip().lower() in SKIP:
                return None
            notice(str(error))

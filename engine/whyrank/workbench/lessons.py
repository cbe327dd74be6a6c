"""Teaching in the page: the question on show, and the answers that it posts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from whyrank.errors import WhyrankError
from whyrank.render.layout import Block
from whyrank.spec.spec import pick
from whyrank.teaching import Lesson, verdict
from whyrank.workbench.session import Session


@dataclass(frozen=True)
class Turn:
    """A lesson between two answers."""

    lesson: Lesson
    told: Sequence[Block]  # of the last answer
    question: Sequence[Block]
    key: str = field(default_factory=lambda: uuid4().hex)  # so that no answer goes to another question


def turn(session: Session, pairs: bool) -> Turn:
    """The lesson of this kind. It starts anew where the model has changed by other means."""
    if session.faults or not (model := session.model):
        raise WhyrankError(session.language.label("wb_mend_first"))
    if ("lesson", pairs) not in session.cache:
        lesson = Lesson(model, pairs=pairs)
        session.cache["lesson", pairs] = Turn(lesson, (), lesson.question())
    return session.cache["lesson", pairs]


def submit(session: Session, form: Mapping[str, Any]) -> None:
    """Each answer is stored at once."""
    pairs = form["kind"] == "choices"
    now, note, answer = turn(session, pairs), form.get("note", "").strip(), form["answer"]
    lesson, told = now.lesson, []
    if form["question"] != now.key:
        raise WhyrankError(session.language.label("wb_missed"))
    if answer == "skip":
        lesson.skip()
    elif answer == "undo":
        told = lesson.undo()
    elif pairs:
        told = lesson.choose(pick("answer", answer, {"a": "a", "b": "b", "equal": "equal"}), note)
    else:
        typed = zip(lesson.model.spec.outcomes, form["verdicts"], strict=True)
        told = lesson.score({outcome.name: verdict(text, outcome) for outcome, text in typed}, note)
    session.adopt(lesson.model)
    session.cache["lesson", pairs] = Turn(lesson, told, lesson.question())

"""The document plan of an explanation: what each block of report.j2 says."""

from whyrank.render.lexicon import Data
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import grounds, standing
from whyrank.render.prose.classes import ClassText
from whyrank.render.prose.content import Content
from whyrank.render.prose.plan import Paragraph
from whyrank.render.prose.remarks import weights_explained
from whyrank.render.prose.scores import ScoreText
from whyrank.results.ranking import MET


def headline(content: Content) -> tuple[Sentences, Sentences]:
    """The standing, and the main reason with its facts."""
    if content.outcome.classes:
        return ClassText(content).standing(), []
    if standing.is_excluded(content):
        states = content.found.requirements
        return standing.standing(content), grounds.requirements(content.refer, states, content.row, False)
    return standing.standing(content), [] if content.unknown else ScoreText(content).reason(alone=True)


def document(content: Content) -> Data:
    """Messages, by the name of the block that says them."""
    found, row, strategy = content.found, content.row, content.strategy
    cases, whole = found.cases, strategy.order == "importance" and strategy.template != "brief"
    listed = (cases.original or cases.cells).values[row]
    text: Data = {
        "supposing": standing.supposing(
            content.lexicon, cases.names[row], listed, cases.cells.values[row], content.numbers
        ),
        "requirements": grounds.requirements(content.refer, found.requirements, row, with_met=whole),
        "requirements_first": bool((found.requirements.states[row] != MET).any()),
        "caution": standing.cautions(content),
        "rules": grounds.scalings(content.refer, found.trace, row),
    }
    text |= _of_class(content) if content.outcome.classes else _of_score(content)
    if standing.is_excluded(content):
        text["requirements"].append(standing.aside_from_requirements(content))
    if strategy.template == "paper":
        top = content.level(content.outline.concept)
        relative = Message("relative_importances") if content.outline.concept and content.numbers else None
        text["points"] = [Paragraph([relative, *weights_explained(content, top)])]
    return text | {"points": [paragraph.to_dict() for paragraph in text["points"]]}


def _of_class(content: Content) -> Data:
    planner, strategy = ClassText(content), content.strategy
    opening = planner.standing(with_reason=strategy.order == "importance" and strategy.template != "paper")
    return {"standing": opening, "unknown": planner.unknown(), "focus": [], "points": planner.paragraphs()}


def _of_score(content: Content) -> Data:
    planner, strategy, opening = ScoreText(content), content.strategy, standing.standing(content)
    excluded, top = standing.is_excluded(content), content.level(None)
    unknown = (
        [Message("sentence", clause=standing.unknown_cells(content.refer, content.unknown))]
        if excluded and content.unknown
        else []
    )
    overall = strategy.order == "importance" and not content.outline.concept and not content.unknown
    if overall and strategy.template == "brief" and (reason := planner.reason(alone=True)) != [None, None]:
        return {"standing": opening, "unknown": unknown, "focus": [], "points": [Paragraph(reason)]}
    # Of one or two criteria, the reason would only say twice what follows.
    if overall and not excluded and strategy.template != "paper" and len(content.leaves(top)) > 2:
        opening += planner.reason()
    return {"standing": opening, "unknown": unknown, "focus": planner.focus(), "points": planner.paragraphs()}

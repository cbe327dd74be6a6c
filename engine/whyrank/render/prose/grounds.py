"""The grounds on which rules act on one alternative: requirements, scalings and class rules."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.plan import AT_ONCE
from whyrank.render.prose.references import References
from whyrank.render.prose.rules import OPPOSITES, acting_rules
from whyrank.results.ranking import FAILED, MET, OPEN, Requirements
from whyrank.results.trace import Trace
from whyrank.spec import rules as r

Literal = tuple[r.Test, bool]  # a test, with False where it is negated
COMPARISONS = {"<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
# What a lone test in a veto amounts to, where it fails and where it is met.
LIMITS = {
    ("<", True): "below_minimum",
    (">", True): "above_maximum",
    ("<", False): "meets_minimum",
    (">", False): "within_maximum",
}


def true_literals(
    references: References, condition: r.Condition, positive: bool = True, least: float = 0.5
) -> list[Literal] | None:
    """Those by which a condition or its negation has the `least` truth. None if known cells do not tell."""
    values = references.values

    def literal(test: r.Test, positive: bool) -> list[Literal] | None:
        if test.column >= len(values) or math.isnan(values[test.column]):
            return None
        truth = float(test.truth(values))
        return [(test, positive)] if (truth if positive else 1 - truth) >= least else None

    def all_of(parts: list[list[Literal] | None]) -> list[Literal] | None:
        return None if None in parts else any_of(parts) or []

    def any_of(parts: list[list[Literal] | None]) -> list[Literal] | None:
        true = [part for part in parts if part is not None]
        return list(dict.fromkeys(each for part in true for each in part)) if true else None

    return r.fold(condition, literal, all_of, any_of, positive)


def stated(references: References, literal: Literal, as_limit: bool = False) -> Message:
    """A literal that is true of the alternative, as a clause with its value."""
    (test, positive), lexicon = literal, references.lexicon
    criterion = lexicon.spec.subjects[test.column]
    noun, subject = lexicon.noun(criterion.name), references.subject(criterion.name)
    if isinstance(test, r.Is):
        term = criterion.words.get(test.term.name, test.term.name)
        return Message("is_term" if positive else "is_not_term", subject=subject, noun=noun, term=term)
    if isinstance(test, r.Among) and not positive:
        options = [lexicon.value(criterion, value) for value in test.values]
        return Message("is_none_of", subject=subject, noun=noun, options=options)
    if isinstance(test, r.Among) or criterion.labels or references.values[test.column] == -math.inf:
        return Message(
            "is_value",
            noun=noun | {"labelled": bool(criterion.labels)},
            value=references.value(criterion.name),
        )
    comparison = COMPARISONS[test.operator if positive else OPPOSITES[test.operator]]
    kind = LIMITS.get((test.operator, positive), comparison) if as_limit else comparison
    return Message(
        f"is_{kind}",
        subject=subject,
        noun=noun,
        limit=lexicon.value(criterion, test.value, beside=[test.value]),
    )


def _clauses(references: References, literals: Sequence[Literal], as_limit: bool = False) -> list[Message]:
    """A label is stated once, however many tests read it."""
    subjects = references.lexicon.spec.subjects
    once = {
        t.column if subjects[t.column].labels and (p or not isinstance(t, r.Among)) else (t, p): (t, p)
        for t, p in literals
    }
    return [stated(references, literal, as_limit) for literal in once.values()]


def _reason(rule: r.Rule) -> Message | None:
    return refer.aside(rule.reason)


def _read(references: References, rule: r.Rule) -> list[str]:
    return [references.lexicon.spec.subjects[column].name for column in r.columns_read(rule)]


def _veto_clauses(references: References, veto: r.Veto, failed: bool) -> list[Message]:
    """Why it is failed or met. Empty where that cannot be told by single values."""
    # At a truth of one half a veto holds, and its negation does not.
    literals = (
        true_literals(references, veto.condition, failed, 0.5 - 1e-9 if failed else 0.5)
        if references.numbers
        else None
    )
    if not literals:
        return []
    return _clauses(
        references,
        literals if failed else literals[: len(literals) if _all_needed(veto) else 1],
        as_limit=_is_limit(veto),
    )


def _all_needed(veto: r.Veto) -> bool:
    """Whether it is met only if every one of its tests comes out right."""
    return r.fold(veto.condition, lambda *_: True, lambda parts: len(parts) == 1 and parts[0], all)


def _is_limit(veto: r.Veto) -> bool:
    """Whether each of its tests alone excludes, so that each sets a minimum or a maximum."""
    return _all_needed(veto) and all(positive for _, positive in r.literals(veto.condition))


def failures(references: References, states: Sequence[int]) -> list[Message]:
    """A clause for each requirement that it fails."""
    found = []
    for veto in (v for v, state in zip(references.outcome.vetoes, states, strict=True) if state == FAILED):
        if clauses := _veto_clauses(references, veto, failed=True):
            found.append(Message("grounds", clauses=clauses, reason=_reason(veto)))
        else:
            facts = [references.subject(name) for name in _read(references, veto)]
            found.append(Message("fails_on", facts=facts, reason=_reason(veto)))
    return found


def requirements(references: References, found: Requirements, at: int, with_met: bool) -> Sentences:
    """Those that it fails, then those that are open, and perhaps those that it meets."""
    lexicon, vetoes, states = references.lexicon, references.outcome.vetoes, found.states[at].tolist()
    sentences: Sentences = [
        Message("also_failed" if nth else "sentence", clause=clause)
        for nth, clause in enumerate(failures(references, states))
    ]
    if open_ := [veto for veto, state in zip(vetoes, states, strict=True) if state == OPEN]:
        read = dict.fromkeys(name for veto in open_ for name in _read(references, veto))
        sentences.append(Message("may_fail", names=refer.names(lexicon, list(read)), count=len(open_)))
    if with_met and set(states) == {MET}:
        each = [_veto_clauses(references, veto, failed=False) for veto in vetoes[: AT_ONCE + 1]]
        clauses = [clause for some in each for clause in some]
        detail = Message("list", items=clauses) if all(each) and len(clauses) <= AT_ONCE else None
        if detail and len(vetoes) == 1 and clauses[0].kind in ("is_meets_minimum", "is_within_maximum"):
            return [Message("sentence", clause=detail)]
        meets = Message(f"meets_{min(len(vetoes), 3)}", count=len(vetoes))
        sentences.append(
            Message("sentence_with_detail", clause=meets, detail=detail)
            if detail
            else Message("sentence", clause=meets)
        )
    return sentences


def scalings(references: References, trace: Trace | None, at: int, whose: Message | None = None) -> Sentences:
    """The rules that lower its score, and why each acts. `whose` names it, where a pronoun would not do."""
    lexicon, found = references.lexicon, []
    acting = acting_rules(lexicon.spec, references.outcome, trace, at)
    for nth, (rule, factor) in enumerate(acting[: 2 * AT_ONCE]):
        target = refer.name(lexicon, rule.target) if rule.target else None
        cut = Message("cut_part" if target else "cut_whole", name=target)
        literals = true_literals(references, rule.condition, least=1e-9) if references.numbers else None
        clauses = _clauses(references, literals or [])
        if rule.fade and references.numbers:
            clauses.append(
                Message(
                    "is_value",
                    noun=(cell := lexicon.cell(rule.fade.column, references.values)),
                    value=cell["text"],
                )
            )
        because = Message("because", clauses=clauses) if clauses else None
        if not references.numbers and (read := _read(references, rule)):
            because = Message("because_of", facts=[refer.own(lexicon, name) for name in read])
        kind = "scaled_to_nothing" if not factor else "scaled" if references.numbers else "scaled_unnumbered"
        found.append(
            Message(
                kind,
                another=nth > 0,
                whose=whose or Message("it"),
                named=bool(whose),
                target=cut,
                factor=factor,
                because=because,
                reason=_reason(rule),
            )
        )
    return [*found, Message("more_rules", count=len(acting) - len(found)) if acting[len(found) :] else None]


def class_grounds(references: References, deciding: int) -> tuple[Message | None, Message | None]:
    """Why a class rule decides: a phrase for the sentence that gives the class, and perhaps one after it."""
    rules = references.outcome.preference.rules
    rule = rules[deciding]
    by_default = rule.condition == r.ALWAYS
    if by_default:
        rule = replace(rule, condition=r.Not(r.Or(tuple(other.condition for other in rules[:deciding]))))
    literals = (
        true_literals(references, rule.condition, least=0.5 - 1e-9) if deciding or not by_default else None
    )
    if by_default:
        clauses = _clauses(references, literals or []) if references.numbers else []
        detail = Message("list", items=clauses) if 0 < len(clauses) <= AT_ONCE + 1 else None
        return Message(
            "by_default_with_detail" if detail else "by_default", detail=detail, reason=_reason(rule)
        ), None
    if not literals or not references.numbers:
        read = [references.lexicon.spec.subjects[test.column].name for test, _ in literals or []]
        facts = [references.subject(name) for name in dict.fromkeys(read or _read(references, rule))]
        return Message("because_of", facts=facts), None
    clauses = _clauses(references, literals)
    each_enough = len(clauses) > 1 and _all_needed(r.Veto(rule.condition))
    because = Message("grounds_of_class", clauses=clauses, reason=_reason(rule))
    return because, Message("each_enough", count=len(clauses)) if each_enough else None

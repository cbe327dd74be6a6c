"""What utility formulas read of the listed alternatives."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from whyrank.analysis.scoring.requirements import check_requirements
from whyrank.errors import WhyrankError, notify, plain, quoted
from whyrank.predictors.declared.formulas import ALONE, defined_utility, leave_one_out
from whyrank.predictors.declared.subjects import Subjects
from whyrank.results.ranking import FAILED, MET, OPEN
from whyrank.spec.cells import Cells


def with_statistics(
    subjects: Subjects, cells: Cells, place: Callable[[int], str] | None = None, passing: Sequence[int] = ()
) -> Cells:
    """All the listed alternatives, each with its `others`. With a `place` that names rows, they are checked.

    Where a value or a veto is not known, further scenarios put such alternatives at their lowest and their
    highest values, counted and not counted. The rows `passing` count as if they met every requirement.
    """
    spec, empty = subjects.spec, cells.empty
    formulas = {column: c.formula for column, c in enumerate(spec.criteria) if c.formula}
    low, middle, high = spec.clamped(cells.summary(spec.criteria))
    scenarios = 5 if np.isnan(cells.values).any() else 1
    others = np.tile(ALONE, (len(cells), scenarios, len(subjects.relative)))
    state = np.full(len(cells), MET)
    for among_all in (True, False):  # a veto may read a formula over all, and never one over those that pass
        if not among_all:
            state = check_requirements(subjects, replace(cells, others=others)).states.max(
                axis=1, initial=MET
            )
            state[list(passing)] = MET
        for column, slot in subjects.relative.items():
            if formulas[column].among_all == among_all:
                likely = middle, (state != FAILED) & ~empty[:, column]
                bounds = [
                    (end, counted) for end in (low, high) for counted in (state != FAILED, state == MET)
                ]
                for at, (values, counted) in enumerate([likely, *bounds][:scenarios]):
                    others[:, at, slot] = leave_one_out(formulas[column], values[:, column], counted)
    settled = (others == others[:, :1]).all()
    cells = replace(cells, others=others[:, :1] if settled else others)
    for column in sorted(formulas.keys() & subjects.shares.keys()) if place else ():
        name, formula, unknown = (
            quoted(spec.criteria[column].name),
            formulas[column],
            np.isnan(cells.values[:, column]),
        )
        own = others[..., subjects.relative[column]] if column in subjects.relative else ALONE[None, None]
        undefined = (
            np.isnan(defined_utility(formula, middle[:, column], own[:, 0])) & (state != FAILED) & ~unknown
        )
        if place and undefined.any():
            alike = np.ptp(middle[(state != FAILED) | formula.among_all, column]) == 0
            raise WhyrankError(
                f"{place(row := int(undefined.argmax()))}: the utility of {name}, `{formula.text}`, "
                f"divides by zero at its value of {plain(cells.values[row, column])}. "
                + ("All that it is scored against have that value. " if alike else "")
                + "Keep the divisor above zero, as in max(DIVISOR, 1)."
            )
        if place and (own != own[:, :1]).any():
            ends = low[:, column] if "lowest" in formula.statistics else -high[:, column]
            row = int(np.where((unknown & (state != FAILED)) | (state == OPEN), ends, np.inf).argmin())
            doubt = f"its {name} is not known" if unknown[row] else "it may yet be excluded"
            notify(f"{place(row)}: {doubt}, so `{formula.text}` gives the others a range of scores too.")
    return cells

"""What a lesson shows of its paper: the printed figures, their audit and the citation."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias

import pandas as pd

from clinrep.cohort import KINDS, Cohort
from clinrep.errors import InputError
from clinrep.lesson.page import Page, say
from clinrep.papers import PAPERS
from clinrep.papers.audit import Figures, audit, published
from clinrep.papers.paper import Paper, find_paper
from clinrep.validation.scorecard import p_text

Numbers: TypeAlias = Mapping[str, float] | pd.Series


class Replication(Page):
    name: str
    cohort: Cohort | None = None

    @cached_property
    def paper(self) -> Paper:
        if self.name not in PAPERS:
            raise InputError(f"{self.name!r} is not one of the papers. Read your patients with read_cohort.")
        return find_paper(self.name)

    @cached_property
    def published(self) -> Figures:
        """What the paper printed."""
        return published(self.paper.name)

    def beside(self, printed: Numbers, obtained: Numbers, title: str = "", digits: int = 2) -> None:
        """Show published figures beside this run's. A user's table is not set beside another's results."""
        kind = self.cohort.kind if self.cohort else "simulated"
        ours = KINDS[kind]
        sides = {ours: obtained} if kind == "own" else {"Published": printed, ours: obtained}
        table = pd.concat({side: pd.Series(figures) for side, figures in sides.items()}, axis=1)
        self.table(table.rename_axis([*table.index.names[:-1], title or None]), digits)

    def show_audit(self) -> None:
        """Show the paper's arithmetic: its distinct slips, then our own comparisons, then what agrees."""
        checks = audit(self.paper.checks(self.published))
        shown = checks.assign(**checks[["printed", "recomputed"]].map(_rounded))
        shown = shown.set_index(checks["where"] + ": " + checks["what"]).rename(columns=str.capitalize)
        ours = shown[shown["Kind"] == "comparison"]
        slips, agreed = shown.query("Slip > 0"), shown.query("Kind == 'arithmetic' and Agrees")
        say(
            f"{len(agreed)} of {len(agreed) + len(slips)} checks agree. One slip can upset several checks. "
            f"Likely slips: {slips['Slip'].nunique()}.",
            lead="Recomputed.",
        )
        for (number, cause), lines in slips.groupby(["Slip", "Cause"]):
            say(cause, lead=f"Likely slip {number}.")
            self.table(lines[["Printed", "Recomputed"]])
        if len(ours):
            say("These are our own questions, not slips by the authors.", lead="Our own comparisons.")
            names = {"Printed": "The paper's", "Recomputed": "Ours", "Cause": "What it shows"}
            self.table(ours[list(names)].rename(columns=names))
        say("Each of these follows from the paper's other figures.", lead="What agrees.")
        self.table(agreed[["Printed", "Recomputed"]])

    def cite(self, paper: str = "") -> None:
        """Show this paper's citation, or another's, ready to copy."""
        say(citation(published(paper or self.name)), role="citation")


def citation(figures: Figures) -> str:
    """Return a citation with its DOI or, for a paper that has none, the way to `find` it."""
    where = f"https://doi.org/{figures['doi']}" if figures.get("doi") else figures.get("find", "")
    return f"{figures['citation']} {where}".strip()


def _rounded(number: float) -> str | None:
    if 0 < number < 1e-4:
        return p_text(number, 4)
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"

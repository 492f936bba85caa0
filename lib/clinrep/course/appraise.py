"""What the "Check any paper" page takes from the library."""

import numpy as np
from scipy.special import expit, logit

from clinrep.course.documents import SUMMARY, VERDICT
from clinrep.lesson.replication import citation
from clinrep.papers import PAPERS
from clinrep.papers.audit import published
from clinrep.validation.sample_size import OPTIMISM, SHRINKAGE, cox_snell_from_auc


def appraise_context() -> dict[str, object]:
    """Return the page's examples, the worksheet's questions and the table for Riley's criteria."""
    papers = {name: published(name) for name in (*PAPERS, "epic_sepsis")}
    return {
        "papers": {name: paper | {"cited": citation(paper)} for name, paper in papers.items()},
        "brief": SUMMARY[1:],  # the first asks for the citation, which has a box of its own
        "tools": published("appraisal")["tools"],
        "verdict": VERDICT,
        "riley": _riley_table(),
    }


def _riley_table() -> dict[str, object]:
    """Tabulate log(R² / the outcome's variance), which is nearly straight between these log odds."""
    aucs = np.geomspace(logit(0.55), logit(0.99), 17)
    rarities = np.geomspace(1, 13, 19) - 1  # an outcome and its absence need the same sample
    fit = [
        [np.log(cox_snell_from_auc(auc, share) / (share * (1 - share))) for share in expit(-rarities)]
        for auc in expit(aucs)
    ]
    table = {"logAucs": np.log(aucs), "rarities": rarities, "fit": np.array(fit)}
    rounded = {name: np.round(values, 4).tolist() for name, values in table.items()}
    return rounded | {"shrinkage": SHRINKAGE, "optimism": OPTIMISM}

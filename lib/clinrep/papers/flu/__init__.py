"""Trtica-Majnaric et al. (2010): who responds to influenza vaccine?"""

from clinrep.papers.flu import plots
from clinrep.papers.flu.audit import checks
from clinrep.papers.flu.limits import check_folds, refuse_if_too_long
from clinrep.papers.flu.patients import public, simulate
from clinrep.papers.flu.tables import (
    choices,
    error_rates,
    fit_statistics,
    fold_tests,
    hit_rates,
    strongest_pair,
    table_1,
    table_3,
)
from clinrep.papers.paper import Paper, Simulation

PAPER = Paper("flu", "binary", simulate, public, checks, stored=Simulation(90, 0, 1.0, 0.25))

"""Monte et al.: is this pneumonia Legionella?"""

from clinrep.papers.legionella import plots, tables
from clinrep.papers.legionella.audit import checks
from clinrep.papers.legionella.limits import refuse_if_too_long
from clinrep.papers.legionella.patients import public, simulate, true_inputs
from clinrep.papers.paper import Paper, Simulation
from clinrep.validation.scorecard import p_text

PAPER = Paper("legionella", "binary", simulate, public, checks, stored=Simulation(203, 0, 1.0, 0.2))

"""What the own_data and own_score reports use, as a lesson uses its paper's package."""

from clinrep.lesson.own.equation import Equation
from clinrep.lesson.own.score import load_score
from clinrep.lesson.own.show import show_cut_offs, show_effects, show_equation, show_gaps, show_subgroups
from clinrep.lesson.own.table import load_table
from clinrep.lesson.own.verdict import (
    beats_baseline,
    choose_model,
    headline,
    judge_acting,
    judge_calibration,
    judge_choice,
    judge_rows,
    judge_score,
)
from clinrep.methods.regression.effects import plain_effects
from clinrep.plots.opinion import plot_thousand
from clinrep.plots.rows import plot_rows
from clinrep.tables.inputs import count_weights
from clinrep.validation.calibration import log_odds
from clinrep.validation.scorecard import Score
from clinrep.validation.subgroups import by_subgroup
from clinrep.validation.usefulness import cut_off_table, round_cut_offs

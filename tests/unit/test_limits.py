"""Every stated range holds, and sizes that together would take hours are refused in one form of words."""

import re
from dataclasses import replace
from functools import cache

import joblib
import pytest

from clinrep.errors import InputError
from clinrep.lesson.own import table
from clinrep.lesson.parameters import NUMBER, check, notebook_paths, parameters_cell
from clinrep.papers import flu, legionella, mi, tacrolimus
from clinrep.validation.engine import parallel_map

REFUSAL = r"would take too long: (about )?[\d,]+ [a-z ]+, and the limit is [\d,]+\. [A-Z]"
LESSONS = {
    "flu": (flu.simulate, flu.refuse_if_too_long),
    "legionella": (legionella.simulate, legionella.refuse_if_too_long),
    "mi": (mi.simulate, mi.refuse_if_too_long),
    "tacrolimus": (tacrolimus.simulate, tacrolimus.minutes_needed),
    "own_data": (flu.simulate, table.refuse_if_too_long),
}


def ranges(name):
    found = re.findall(rf"(?m)^(\w+).*\({NUMBER} to {NUMBER}\)$", parameters_cell(name))
    return {key: [float(end.replace(",", "")) for end in ends] for key, *ends in found}


@cache
def cohort_of(name, patients):
    return LESSONS[name][0](patients)


@pytest.mark.parametrize("name", notebook_paths())
def test_each_end_of_a_range_is_allowed_and_one_past_it_is_not(name):
    for key, (low, high) in ranges(name).items():
        for end, beyond in [(low, low - 1), (high, high + 1)]:
            check(name, {key: end})
            with pytest.raises(InputError, match=f"`{key}` cannot be"):
                check(name, {key: beyond})


@pytest.mark.parametrize("name", ["flu", "legionella", "mi", "tacrolimus"])
def test_the_largest_cohort_on_offer_is_not_refused(name):
    LESSONS[name][1](cohort_of(name, int(ranges(name)["patients"][1])), check(name, {}))


@pytest.mark.parametrize(
    ("name", "patients", "given"),
    [
        ("flu", 20_000, {"hidden_units": 200}),
        ("flu", 20_000, {"epochs": 1, "folds": 100, "repeats": 20}),  # the other models take the time
        ("legionella", 20_000, {"repeats": 10}),
        ("legionella", 203, {"starts": 1000, "iterations": 1000}),
        ("legionella", 203, {"starts": 1000, "hidden": 50, "iterations": 1}),  # Part 2 takes the time
        ("mi", 263, {"hidden_units": 100, "patience": 500}),
        ("mi", 263, {"fitness": "trained"}),
        ("mi", 12_000, {"trainers": "gda", "max_steps": 10_000}),
        ("tacrolimus", 1000, {"search_rows": 10_000}),
        ("own_data", 600, {"folds": 100, "repeats": 100}),
        ("own_data", 20_000, {"folds": 100, "repeats": 20}),
    ],
)
def test_sizes_that_together_would_take_hours_are_refused(name, patients, given):
    with pytest.raises(InputError, match=REFUSAL):
        LESSONS[name][1](cohort_of(name, patients), check(name, given))


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("legionella", {"shortlist": 100, "hidden": 50, "starts": 1}),
        ("mi", {"hidden_units": 50, "trainers": "lm,cg"}),
    ],
)
def test_a_network_too_large_for_part_2_is_refused_at_the_start(name, given):
    cohort = cohort_of(name, 203)
    wide = cohort.X.join([cohort.X.add_suffix(f" {copy}") for copy in range(4)])
    with pytest.raises(InputError, match="weights, and the limit is 3,000"):
        LESSONS[name][1](replace(cohort, X=wide), check(name, given))


def test_there_are_never_more_workers_than_cores():
    asked = []

    class Counting(joblib.parallel.ThreadingBackend):
        def configure(self, n_jobs=1, **options):
            asked.append(n_jobs)
            return super().configure(n_jobs, **options)

    with joblib.parallel_config(Counting()):
        assert parallel_map(abs, [-1, -2], n_jobs=1024) == [1, 2]
    assert asked == [joblib.cpu_count()]

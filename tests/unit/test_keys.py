"""Patients are found from a table's values, whatever its headings."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from clinrep.errors import InputError
from clinrep.papers import PAPERS
from clinrep.papers.paper import Source
from clinrep.tables.options import TableOptions
from clinrep.tables.reading import inspect_table
from clinrep.tables.screening import Screening

GIVEN, FAMILY = (
    ["Ilsa", "Oren", "Tamsin", "Kofi", "Mei", "Ravi", "Noor", "Jun"],
    ["Abara", "Byrne", "Chen", "Dahl", "Eze", "Fox", "Gil", "Ito"],
)
NAMES = [f"{given} {family}" for given in GIVEN for family in FAMILY]
KEYS = {
    "number": lambda rng, count: rng.choice(900, count, replace=False) + 100,
    "serial": lambda rng, count: np.arange(count) + 1,
    "name": lambda rng, count: rng.choice(NAMES, count, replace=False),
    "lower-case name": lambda rng, count: np.char.lower(rng.choice(NAMES, count, replace=False)),
    "Chinese name": lambda rng, count: [f"王{chr(0x4E00 + code)}" for code in rng.permutation(count)],
}
HEADINGS = [
    "Resident",
    "Bewohner",
    "编号",
    "年龄",
    "ward",
    "score",
    "dose",
    "v1",
    "Größe",
    "decès",
    "PT",
    "x",
]


@pytest.fixture
def screen(tmp_path):
    def screen(table, outcome="died", **options):
        table.to_csv(tmp_path / "table.csv", index=False)
        return Screening(inspect_table(tmp_path / "table.csv"), TableOptions(outcome=outcome, **options))

    return screen


def people(rng, count):
    return pd.DataFrame(
        {
            "age": rng.integers(30, 90, count),
            "height": rng.integers(150, 195, count),
            "sex": rng.choice(["Female", "Male"], count),
            "weight": rng.normal(75, 12, count).round(1),
            "died": rng.permutation(count) % 2,
        }
    )


def visits(rng, count=60, key="number", each=(2, 8)):
    """The index tells whose row each is."""
    table = people(rng, count).assign(key=KEYS[key](rng, count))
    table = table.loc[table.index.repeat(rng.integers(*each, count))]
    return table.assign(sbp=rng.integers(100, 170, len(table)))


def finds_the_patients(read, table):
    return read.patients.tolist() == pd.factorize(table.index)[0].tolist()


@pytest.mark.parametrize("seed", range(20))
def test_renaming_translating_and_reordering_find_the_same_patients(screen, seed):
    rng = np.random.default_rng(seed)
    table = visits(rng, key=list(KEYS)[seed % len(KEYS)]).replace({"Female": "女", "Male": "男"})
    if seed % 2:
        table["died"] = rng.integers(2, size=len(table))
    names = dict(zip(table, map(str, rng.permutation(HEADINGS)), strict=False))
    table = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    read = screen(table.rename(columns=names), names["died"])
    assert finds_the_patients(read, table)
    assert (read.key, read.X.shape[1], read.problems) == (names["key"], 5, [])
    assert not any(
        str(key) in repr([read.notes, read.columns()]) for key in table["key"] if str(key)[0] > "9"
    )


@pytest.mark.parametrize("key", ["name", "lower-case name", "Chinese name"])
def test_a_few_people_with_many_visits_are_not_a_category(screen, key):
    table = visits(np.random.default_rng(0), 12, key, each=(25, 40)).rename(columns={"key": "group"})
    read = screen(table)
    assert finds_the_patients(read, table) and "group" not in read.X


def test_names_stay_hidden_when_patient_id_names_the_visit(screen):
    table = visits(np.random.default_rng(0), key="lower-case name", each=(6, 9))
    table["visit"] = np.arange(len(table))
    for predictors in None, ["key", "age"]:
        read = screen(table, patient_id="visit", predictors=predictors)
        assert table["key"].iloc[0] not in repr([read.notes, read.columns()])


def test_a_key_is_no_input_even_if_it_is_named(screen):
    with pytest.raises(InputError, match="'key' .* tells patients apart"):
        screen(visits(np.random.default_rng(0)), predictors=["key", "age"]).cohort()


def test_a_key_that_few_rows_repeat(screen):
    rng = np.random.default_rng(0)
    table = people(rng, 300).assign(key=KEYS["number"](rng, 300)).iloc[[*range(300), *range(15)]]
    assert finds_the_patients(screen(table.assign(sbp=rng.integers(100, 170, 315))), table)


def test_the_patient_is_preferred_to_her_stays_and_her_surname(screen):
    rng = np.random.default_rng(0)
    stays = visits(rng, each=(1, 4))
    stays = stays.assign(
        stay=rng.permutation(len(stays)), family=[f"f{chr(97 + n % 26)}{n % 2}" for n in stays.index]
    )
    table = stays.iloc[np.repeat(np.arange(len(stays)), 3)].assign(hr=rng.integers(50, 120, 3 * len(stays)))
    assert finds_the_patients(screen(table), table)


def test_a_visit_number_gives_away_a_key_with_no_trait_beside_it(screen):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"v1": np.arange(240) // 6, "v2": np.arange(240) % 6, "level": rng.normal(size=240)})
    assert screen(table, "level").patients.nunique() == 40


@pytest.mark.parametrize("shuffled", [False, True])
def test_visits_that_lost_their_key(screen, shuffled):
    table = visits(np.random.default_rng(0)).drop(columns="key")
    table = table.sample(frac=1, random_state=0) if shuffled else table
    read = screen(table)
    assert finds_the_patients(read, table) and read.X.shape[1] == 5


@pytest.mark.parametrize("copies", [5, 400])
def test_repeated_rows_are_one_patient_unless_the_user_says_otherwise(screen, copies):
    rng = np.random.default_rng(0)
    table = people(rng, 150)
    table = pd.concat([table, table.sample(copies, replace=True, random_state=0)]).sample(
        frac=1, random_state=0
    )
    table["row"] = np.arange(len(table))
    read = screen(table, predictors=["age"])
    assert finds_the_patients(read, table) and "repeat each other" in read.notes[0]
    assert screen(table, patient_id="none").patients.is_unique


def keyless_visits(rng, count, traits):
    table = people(rng, count).assign(**{f"item{n}": rng.random(count) < 0.3 for n in range(9)})
    table = table.filter(regex=f"{traits}|died").loc[table.index.repeat(rng.integers(2, 7, count))]
    return table.assign(sbp=rng.integers(100, 170, len(table)), crp=rng.lognormal(size=len(table)).round(1))


def is_questioned(read):
    return any("Patients seem to repeat" in problem for problem in read.problems)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("count", "traits"), [(5000, "age|sex|height"), (5000, "age|sex"), (400, "age"), (400, "item")]
)
def test_visits_that_cannot_be_told_apart_are_questioned(screen, count, traits, shuffled):
    table = keyless_visits(np.random.default_rng(count), count, traits)
    table = table.sample(frac=1, random_state=0) if shuffled else table
    table.columns = [name if name == "died" else f"v{place}" for place, name in enumerate(table)]
    assert is_questioned(screen(table)) and is_questioned(
        screen(table, predictors=list(table.filter(like="v")))
    )
    assert screen(table, patient_id="none").problems == []
    assert screen(table.assign(who=table.index), patient_id="who").problems == []


def drifting_visits(rng, count=300, each=None):
    table = people(rng, count).assign(hb=rng.normal(13, 1.6, count), creatinine=rng.normal(90, 20, count))
    table = table.loc[table.index.repeat(rng.integers(1, 7, count) if each is None else each)]
    for name, drift in {"age": 0.7, "height": 1, "weight": 1.5, "hb": 0.5, "creatinine": 6}.items():
        table[name] = (table[name] + rng.normal(0, drift, len(table))).round(1)
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize("seed", range(3))
def test_visits_on_which_every_measurement_drifts_are_questioned(screen, seed):
    table = drifting_visits(np.random.default_rng(seed))
    assert is_questioned(screen(table))
    assert screen(table.assign(MRN=np.arange(len(table)))).problems == []
    once = screen(table[~table.index.duplicated()])
    assert once.problems == [] and "each row is taken to be another patient" in once.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_drifting_visits_are_questioned_when_few_patients_come_back(screen, seed):
    rng = np.random.default_rng(seed)
    table = drifting_visits(rng, 300, each=1 + (np.arange(300) < 60))
    assert is_questioned(screen(table))
    assert screen(table[~table.index.duplicated()]).problems == []


def test_a_rare_outcome_is_no_sign_of_repeats(screen):
    for rng in map(np.random.default_rng, range(20)):
        table = drifting_visits(rng, 2000, each=1)
        assert screen(table.assign(died=rng.random(2000) < 0.015)).problems == []


def test_a_birth_date_is_a_key_and_a_visit_s_date_is_not(screen):
    rng = np.random.default_rng(0)
    table, days = drifting_visits(rng), pd.date_range("1950-01-01", periods=9000).strftime("%d/%m/%Y")
    table["seen"] = rng.choice(days[-200:], len(table))
    table["v1"] = rng.choice(days, 300, replace=False)[table.index]
    read = screen(table)
    assert finds_the_patients(read, table) and (read.key, read.problems) == ("v1", [])
    assert screen(table, patient_id="v1").why["v1"] == "tells patients apart"
    table["v1"] = table["v1"].mask(table.index < 30)
    assert "'v1' seems to tell patients apart, but is blank in rows" in screen(table).problems[0]


def test_a_few_names_with_no_trait_beside_them_are_questioned(screen):
    rng = np.random.default_rng(0)
    who = np.arange(400) % 16
    table = pd.DataFrame({"Bewohner": np.array(GIVEN + FAMILY)[who], "sbp": rng.integers(100, 170, 400)})
    table["died"] = rng.random(400) < np.linspace(0.05, 0.7, 16)[who]
    assert "'Bewohner' may name the patients" in screen(table).problems[0]
    assert (
        screen(table, patient_id="Bewohner").problems == screen(table, categories=["Bewohner"]).problems == []
    )


def test_columns_computed_from_others_make_no_patients(screen):
    rng = np.random.default_rng(0)
    table = people(rng, 8000).assign(creatinine=rng.lognormal(0, 0.35, 8000).round(1)).round({"weight": 0})
    table["egfr"] = (175 * table["creatinine"] ** -1.154 * table["age"] ** -0.203).round(1)
    table["bmi"] = (table["weight"] / (table["height"] / 100) ** 2).round(1)
    table["area"] = np.sqrt(table["weight"] * table["height"] / 3600).round(2)
    read = screen(table.assign(pulse=rng.integers(50, 120, 8000)))
    assert read.patients.is_unique and read.problems == []


def test_a_few_copied_rows_do_not_hide_the_visits(screen):
    table = keyless_visits(np.random.default_rng(0), 2000, "age|sex|height")
    table = table.assign(pulse=np.random.default_rng(1).integers(50, 120, len(table)))
    read = screen(pd.concat([table, table.sample(300, random_state=0)]))
    assert "repeat each other" in read.notes[0] and is_questioned(read)


def test_a_short_key_with_no_trait_beside_it_is_questioned(screen):
    rng = np.random.default_rng(0)
    key = rng.integers(150, size=900)
    table = pd.DataFrame({"v1": key, "v2": rng.normal(size=900)})
    table["level"] = rng.normal(size=150)[key] + rng.normal(size=900)
    assert "'v1' agree on 'level'" in screen(table, "level").problems[0]
    assert screen(table, "level", categories=["v1"]).problems == []


@pytest.mark.parametrize("seed", range(12))
def test_steps_curves_and_interactions_are_not_taken_for_patients(screen, seed):
    rng = np.random.default_rng(seed)
    table = people(rng, [100, 1000, 5000][seed % 3])
    age, male = table["age"], table["sex"] == "Male"
    risk = 2 * (age > 70) * male + ((table["height"] - 170) / 15) ** 2 + np.sin(age / 8)
    risk += rng.logistic(size=len(table)) * [0.1, 1][seed % 2]
    table["died"] = risk > risk.quantile(0.9) if seed < 8 else risk
    assert screen(table.sort_values(list(rng.permutation(table.columns))[: seed % 4])).problems == []


@pytest.mark.parametrize("rows", [60, 400, 3000])
def test_chance_and_derived_columns_make_no_patients(screen, rows):
    rng = np.random.default_rng(rows)
    table = people(rng, rows)
    age, site = table["age"], rng.integers(20, size=rows)
    narrow = pd.DataFrame(rng.integers(2, size=(rows, 8))).add_prefix("item").assign(died=table["died"])
    derived = table[["age", "sex", "died"]].assign(band=age // 10, old=age > 64, months=age * 12)
    sites = table.assign(
        place=site, beds=rng.integers(90, 900, 20)[site], region=rng.integers(4, size=20)[site]
    )
    rounded = table.assign(dbp=rng.normal(16, 4, rows).round() * 5).sort_values(["died", "sex", "dbp"])
    for other in narrow, rounded, derived, derived.sort_values("age"), sites, sites.sort_values("place"):
        read = screen(other.rename(columns={"age": "v1"}))
        assert read.patients.is_unique and not is_questioned(read)


@pytest.mark.parametrize("data", ["simulated", "public"])
@pytest.mark.parametrize("paper", PAPERS)
def test_the_kit_s_own_cohorts_keep_their_patients(screen, request, paper, data):
    if data == "public":
        request.getfixturevalue("public_data")
    package = import_module(f"clinrep.papers.{paper}").PAPER
    cohort = package.load(Source(data, package.stored))
    table = pd.concat([cohort.X, cohort.groups, cohort.y], axis=1).head(10_000)
    table.columns = [f"v{place}" for place in range(table.shape[1])]
    expected = len(table) if cohort.groups is None else cohort.patients
    read = screen(table, table.columns[-1])
    assert read.patients.nunique() == expected and not is_questioned(read)


@pytest.mark.parametrize(
    ("file", "patients"),
    [("indo/indo_rct.csv", 602), ("mi/initial_table.csv", 1700), ("flu/seroconversion.tsv", 690)],
)
def test_public_files_with_their_headings_removed(screen, public_data, file, patients):
    table = inspect_table(public_data / file).frame
    table.columns = [f"v{place}" for place in range(table.shape[1])]
    assert screen(table, outcome=None).patients.nunique() == patients

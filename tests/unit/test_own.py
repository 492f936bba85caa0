"""The safe defaults that stand between a table and a Cohort."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.datasets import load_breast_cancer, load_diabetes

from clinrep.errors import InputError
from clinrep.locations import DATA
from clinrep.tables.options import TableOptions
from clinrep.tables.own import read_cohort
from clinrep.tables.reading import inspect_table
from clinrep.tables.screening import Screening

EXAMPLE = DATA / "simulated" / "own_data.csv"
EXPORT = pd.read_csv(EXAMPLE, keep_default_na=False, na_values="", dtype={"record_number": "str"})
ROWS = 120
rng = np.random.default_rng(0)
ILL = rng.random(ROWS) < 0.4
TABLE = pd.DataFrame({"age": rng.integers(20, 90, ROWS), "ill": np.where(ILL, "Yes", "No")})
NOISE = rng.normal(size=ROWS)
NAMES = [f"Zelda {chr(65 + row % 26)}{chr(97 + row // 26)}" for row in range(ROWS)]


@pytest.fixture
def load(tmp_path):
    def load(columns=None, task=None, table=TABLE, **options):
        table.assign(**columns or {}).to_csv(tmp_path / "table.csv", index=False)
        return read_cohort(tmp_path / "table.csv", task, **{"outcome": "ill"} | options)

    return load


def shown(cohort):
    return repr([cohort.notes, cohort.columns])


def test_csv_excel_and_spss_give_identical_cohorts(tmp_path):
    table = EXPORT.head(80).assign(ratio=NOISE[:80] / 3)
    table.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    table.to_excel(tmp_path / "t.xlsx", index=False)
    wards = {1: "Cardiology", 2: "General medicine", 7: "Surgery"}
    coded = table.assign(ward=table["ward"].map({label: code for code, label in wards.items()}))
    pyreadstat.write_sav(coded, tmp_path / "t.sav", variable_value_labels={"ward": wards})
    first, *others = (read_cohort(path, None, outcome="readmitted") for path in tmp_path.iterdir())
    assert first.X["home_support"].cat.categories.tolist() == ["Family", "Home nursing", "None"]
    np.testing.assert_allclose(first.X["ratio"], table["ratio"], rtol=1e-9)
    for other in others:
        assert_frame_equal(first.X, other.X, check_exact=True)
        assert_series_equal(first.y, other.y)
        assert (first.summary(), first.notes) == (other.summary(), other.notes)


def test_ordinary_tables_pass_with_every_input(load):
    fair = sm.datasets.fair.load_pandas().data.rename(columns={"affairs": "target"})
    tables = [load_breast_cancer(as_frame=True).frame, load_diabetes(as_frame=True).frame, fair]
    for table, task in zip(tables, ["binary", "continuous", "continuous"], strict=True):
        cohort = load(table=table, outcome="target")
        assert (cohort.task, cohort.X.shape) == (task, (len(table), table.shape[1] - 1))


def test_the_example_export():
    cohort = read_cohort(EXAMPLE, None, outcome="readmitted")
    assert list(cohort.X) == list(EXPORT)[2:-1]
    assert cohort.events == EXAMPLE.read_text(encoding="utf-8").count(",Yes\n")


NOT_INPUTS = {
    "MRN": rng.choice(10**5, ROWS, replace=False),
    "PatientID": NOISE,
    "hosp_no": np.arange(ROWS) ** 2 + 500,
    "": np.arange(ROWS),
    "serial": rng.permutation(ROWS) + 1000,
    "long": rng.choice(9 * 10**7, ROWS, replace=False) + 10**7,
    "code": [f"{row:03}" for row in range(ROWS)],
    "who": NAMES,
    "surname": np.resize(["Abara", "Byrne", "Chen"], ROWS),
    "seen": np.resize(["01/02/2024", "3 May 2024"], ROWS),
    "admission_date": 45_000 + rng.integers(9, size=ROWS),
    "comments": [f"rang back after {row} minutes" for row in range(ROWS)],
    "child_first_name": rng.choice(["Ilsa", "Oren", "Tamsin"], ROWS),
    "Vorname": rng.choice(["Ilsa", "Oren", "Tamsin"], ROWS),
    "cost": rng.choice(10**6, ROWS, replace=False) + 10**6,
    "constant": 1,
    "CSN": rng.choice(900_000, ROWS, replace=False) + 100_000,
    "acct_no": [500, *np.arange(ROWS - 1) ** 2 + 500],
    "admitted": 20240101 + rng.integers(28, size=ROWS),
    "ADMIT_DT": 45_000 + rng.integers(9, size=ROWS),
    "mother_name": np.resize(NAMES[:9], ROWS),
    "Patient Name (Last, First)": np.resize(NAMES[:9], ROWS),
    "reach": np.resize(["a@example.org", "b@example.org"], ROWS),
    "rare_test": [4.1, 7.3, *[np.nan] * (ROWS - 2)],
}


@pytest.mark.parametrize("name", NOT_INPUTS)
def test_columns_that_are_set_aside_and_named(load, name):
    cohort = load(table=pd.concat([pd.DataFrame({name: NOT_INPUTS[name]}, TABLE.index), TABLE], axis=1))
    assert list(cohort.X) == ["age"]
    first = cohort.columns[0]
    assert (first.role, first.levels, cohort.groups) == ("aside", [], None)
    assert first.why


MAYBE_NAMES = {
    "called": [f"{first}{last}" for first in ("Il", "Or") for last in "aeiouy"],
    "v2": [chr(0x4E00 + 7 * code) for code in range(10)],
    "Resident": [name.lower() for name in NAMES[:9]],
    "specialist": ["Abara", "Byrne", "Chen", "Dahl"],
    "consultant": ["ABARA, ILSA [1000]", "obyrne2", "Chen", "Dahl"],
    "referral_source": NAMES[:12],
    "chirurg": ["Ilsa van Dam", "OKORO, ADA", "Li Wei", "José Núñez"],
}


@pytest.mark.parametrize("name", MAYBE_NAMES)
def test_words_that_may_be_names_are_used_but_not_shown(load, name):
    column = {name: np.resize(MAYBE_NAMES[name], ROWS)}
    numbers = [f"#{place + 1}" for place in range(len(MAYBE_NAMES[name]))]
    assert list(load(column).X[name].cat.categories) == numbers
    assert not any(value in shown(load(column)) for value in MAYBE_NAMES[name])
    assert set(load(column, categories=[name]).X[name]) == set(MAYBE_NAMES[name])


def test_measurements_with_many_values_stay(load):
    columns = {
        "platelets": (rng.choice(300, ROWS) + 150) * 1000,
        "birth_weight": np.sort(rng.choice(2500, ROWS, replace=False)) + 2000,
        "lipid": NOISE,
        "number_of_visits": rng.integers(9, size=ROWS),
        "drug_name": np.resize(["a", "b", "c"], ROWS),
        "patient": np.resize([0, 1], ROWS),
        "PT": rng.integers(10, 40, ROWS),
        "Vaccination up to date": rng.choice(["Yes", "No", "Partly"], ROWS),
        "titre": rng.choice(["1:10", "1:20", "1:40", "1:80"], ROWS),
        "smoking": rng.choice(["Never Smoker", "Former Smoker", "Current Smoker"], ROWS),
        "UR": NOISE + 6,
        "year": rng.permutation(ROWS) + 1900,
        "uric_acid": rng.choice(600, ROWS, replace=False) + 100,
        "days_to_index_date": rng.integers(2000, size=ROWS),
        "dx": np.resize([f"I{code}" for code in range(100, 122)], ROWS),
        "drug": np.resize(["Marcaine 25", "Decadron 4"], ROWS),
        "race": np.resize(["White, British", "Asian, Indian", "Black, African"], ROWS),
    }
    assert [column for column in load(columns).columns if column.role not in ("input", "outcome")] == []


@pytest.mark.parametrize(
    "leak",
    [ILL + NOISE / 20, -1 * ILL, np.where(ILL, "Morgue", "Home"), np.where(ILL, NOISE, np.nan),
     np.where(ILL, 2, np.resize([1, 3], ROWS))],
    ids=["number", "reversed", "category", "gaps", "code"],
)  # fmt: skip
def test_a_giveaway_stops_the_run_until_predictors_are_named(load, leak):
    with pytest.raises(InputError, match="'leak' alone all but determines 'ill'.*`predictors`"):
        load({"leak": leak})
    assert list(load({"leak": leak}, predictors=["age"]).X) == ["age"]
    assert "all but determines" in load({"leak": leak}, predictors=["age", "leak"]).notes[-1]


def test_a_measurement_in_other_units_is_a_giveaway(load):
    with pytest.raises(InputError, match="'log_level'.*correlation 1.000"):
        load({"level": np.exp(NOISE), "log_level": NOISE}, outcome="level")


@pytest.mark.parametrize("name", ["patient_id", "Study No.", "baby_id", "tag", "name"])
@pytest.mark.parametrize("options", [{}, {"predictors": ["age"]}])
def test_an_identifier_that_repeats_groups_the_rows(load, name, options):
    cohort = load({name: [f"ZQ{900 - row // 3}" for row in range(ROWS)]}, **options)
    assert cohort.groups.tolist() == [row // 3 for row in range(ROWS)]
    assert list(cohort.X) == ["age"]
    assert f"Rows that share {name!r} count as one patient" in cohort.notes[0]
    assert "ZQ" not in shown(cohort)


def test_a_guessed_identifier_is_the_patient_s_and_its_blanks_stay_apart(load):
    columns = {"visit_id": np.arange(ROWS) % 25, "mrn": [None, None, *np.arange(2, ROWS) // 2]}
    assert load(columns, predictors=["age"]).groups.tolist() == [0, 1, *np.arange(2, ROWS) // 2 + 1]


def test_a_named_column_is_an_input(load):
    columns = {"cost": NOT_INPUTS["cost"], "site_id": np.arange(ROWS) % 24}
    cohort = load(columns, predictors=list(columns))
    assert (list(cohort.X), cohort.groups) == (list(columns), None)


@pytest.mark.parametrize(
    ("min_count", "levels"), [(5, ["East", "North", "(rare)"]), (11, ["East", "(rare)"])]
)
def test_no_category_name_rests_on_too_few_patients(load, min_count, levels):
    wards = ["ring Zelda"] * 8 + ["North"] * 20 + ["East"] * (ROWS - 28)  # of 4, 10 and 46 patients
    cohort = load({"ward": wards, "mrn": np.arange(ROWS) // 2}, min_count=min_count)
    assert cohort.columns[2].levels == cohort.X["ward"].cat.categories.tolist() == levels
    assert cohort.min_count == min_count
    assert "Zelda" not in shown(cohort)


def test_numbers_are_quantities_unless_they_are_said_to_be_codes(load):
    columns = {"ward": rng.choice([1, 2, 10], ROWS), "arrival_type_id": rng.integers(1, 5, ROWS)}
    _, _, ward, arrival = load(columns).columns
    assert (ward.kind, "`categories`" in ward.why) == ("number", True)
    assert (arrival.role, arrival.levels) == ("input", ["1", "2", "3", "4"])
    assert load(columns, categories=["Ward"]).X["ward"].cat.categories.tolist() == ["1", "2", "10"]


def planted(ordinary, *codes):
    return [*codes, *codes, *np.random.default_rng(1).choice(ordinary, ROWS - 2 * len(codes))]


@pytest.mark.parametrize(
    ("ordinary", "codes"),
    [(range(90, 180), [998, 999]), ([1, 2], [7, 9]), (range(1, 9), [777]), (range(1, 7), [77, 99]),
     (range(1, 6), [8, 9]), (range(18, 60), [-8, -1]), ([36.5, 37.2, 38.9], [99.9])],
)  # fmt: skip
def test_gap_codes_are_questioned_until_they_are_listed(load, ordinary, codes):
    columns, entries = {"x": planted(ordinary, *codes)}, [f"x={code}" for code in codes]
    with pytest.raises(InputError, match=" and ".join(map(repr, entries))):
        load(columns)
    assert load(columns, missing=entries).X["x"].isna().sum() == 2 * len(codes)
    note = load(columns, predictors=["x"]).notes[-1]
    assert "codes for a gap" in note and not any(map(str.isdigit, note))  # two patients have each


@pytest.mark.parametrize(
    "values",
    [planted(range(93, 100), 100), planted(range(20, 70), 77, 88, 99), planted(range(-3, 4), -1),
     planted(range(7), 7, 8, 9), [9, 4, 3, 3, *np.resize([0, 0, 1, 2], ROWS - 4)]],
    ids=["saturation", "age", "change", "pain", "count"],
)  # fmt: skip
def test_true_values_are_not_taken_for_gap_codes(load, values):
    assert load({"x": values}).X["x"].tolist() == values


@pytest.mark.parametrize("name", ["time", "futime", "lenfol", "Follow-up (days)", "days_observed"])
def test_follow_up_time_is_questioned(load, name):
    days = np.where(ILL, rng.exponential(120, ROWS), rng.uniform(60, 500, ROWS)).round()
    with pytest.raises(InputError, match="end of follow-up.*does not handle censoring"):
        load({name: days})
    assert "censoring" in load({name: days}, predictors=["age", name]).notes[-1]
    assert (
        "stay_days"
        in load({"stay_days": np.exp(1 + ILL + NOISE[::-1]).round(), "prothrombin time": NOISE + 12}).X
    )


def test_follow_up_of_fixed_length_needs_no_heading(load):
    days = np.where(ILL | (NOISE > 1.3), rng.integers(365, size=ROWS), 365)
    with pytest.raises(InputError, match="'v7' looks like the time until 'ill'"):
        load({"v7": days})


@pytest.mark.parametrize("event", ["Yes", "No"])
def test_follow_up_with_staggered_entry_needs_no_heading(load, event):
    own = np.random.default_rng(0)
    until_event, until_closing = own.exponential(1500, 400), own.uniform(100, 2000, 400)
    table = pd.DataFrame({"ill": np.where(until_event < until_closing, "Yes", "No")})
    table["kidney"] = np.where(
        table["ill"] == "Yes", own.normal(60, 15, 400), own.normal(80, 18, 400)
    ).round()
    table["marker"] = own.lognormal(4 + (table["ill"] == "No"), 1).round()
    assert list(load(table=table, event=event).X) == ["kidney", "marker"]
    with pytest.raises(InputError, match="'v7' looks like the time until 'ill'"):
        load({"v7": np.minimum(until_event, until_closing).round()}, table=table, event=event)


def test_a_dosing_log_is_refused_with_the_layout_needed(load):
    doses = TABLE[["age"]].assign(mrn=np.arange(ROWS) // 4, dose=rng.choice([1, 2], ROWS))
    log = pd.concat([doses, doses.drop(columns="dose").assign(level=NOISE)])
    with pytest.raises(InputError, match="'dose' would be lost.*on one row"):
        load(table=log, outcome="level")
    assert list(load(table=log, outcome="level", predictors=["age"]).X) == ["age"]


def test_a_second_table_is_read_as_the_first_was(tmp_path):
    wards = ["West", *np.resize(["East", "North"], ROWS - 1)]
    first = TABLE.assign(ward=wards, lone=np.where(NOISE > 0, "Yes", "No"), seen="2024-05-01")
    first.to_csv(tmp_path / "a.csv", index=False)
    second = first.assign(ward=["Annex", *["NORTH"] * (ROWS - 1)], lone="No", ill=1 - ILL).iloc[:, ::-1]
    second.rename(columns=str.upper).to_csv(tmp_path / "b.csv", index=False)
    read = Screening(inspect_table(tmp_path / "a.csv"), TableOptions(outcome="ill", event="No"))
    other = read.second(inspect_table(tmp_path / "b.csv"))
    assert_series_equal(other.cohort().X.dtypes, read.cohort().X.dtypes)
    assert other.X["ward"].tolist()[:2] == ["(rare)", "North"]
    assert (other.X["lone"].sum(), other.cohort().y.tolist()) == (0, ILL.tolist())
    assert other.frame["SEEN"].index.equals(other.X.index)


@pytest.mark.parametrize(
    ("yes", "no", "event"),
    [(1, 0, None), ("Positive", "negative", None), ("007", "008", 7), ("Y", "N", True), (2, 1, "2.0"),
     ("Dead", "Alive", " dead"), ("No", "Yes", False), (1, 0, "Yes")],
)  # fmt: skip
def test_the_event_is_matched_sensibly(load, yes, no, event):
    assert load({"ill": np.where(ILL, yes, no)}, event=event).y.tolist() == ILL.tolist()


def test_the_event_may_be_the_code_behind_a_label(tmp_path):
    labels = {"ill": {1: "Alive", 2: "Dead"}}
    pyreadstat.write_sav(TABLE.assign(ill=ILL + 1), tmp_path / "t.sav", variable_value_labels=labels)
    assert read_cohort(tmp_path / "t.sav", "binary", outcome="ill", event=2).y.tolist() == ILL.tolist()


def test_joint_outcomes_and_rows_without_one(load):
    fate = np.where(NOISE > 0, "Dead", "Alive")
    cohort = load({"fate": ["", *fate[1:]]}, "joint", outcome=["ill", "fate"], event=["Yes", "Dead"])
    assert cohort.y.to_numpy().tolist() == np.column_stack([ILL, NOISE > 0])[1:].tolist()
    assert "no outcome: those of fewer than 5 patients." in cohort.notes[1]


REFUSED = {
    "no outcome": ({}, {"outcome": None}, "Set `outcome` to one column: the table has 'age', 'ill'"),
    "misspelt": ({}, {"outcome": "il", "predictors": ["aeg"]}, "(?s)mean 'ill'.*mean 'age'"),
    "one of two": ({}, {"task": "joint"}, "two columns"),
    "two events": ({}, {"event": ["Yes", "No"]}, "one for each outcome"),
    "which event": ({"ill": ILL + 1}, {}, r"\('1', '2'\). Set `event`"),
    "no such event": ({}, {"event": "Dead"}, "`event` is 'Dead'"),
    "three values": ({"ill": np.resize(["Yes", "No", "Unsure"], ROWS)}, {"event": "Yes"}, "needs two"),
    "one value": ({"ill": "No"}, {}, "always the same"),
    "names as outcome": ({"ill": NAMES}, {}, "has 120 values, and is not a measurement"),
    "not continuous": ({}, {"task": "continuous"}, "not a measurement"),
    "few events": ({"ill": np.arange(ROWS) < 4}, {}, "too few events.*5 folds"),
    "few to show": ({"ill": np.arange(ROWS) < 9}, {"min_count": 11}, "11 are needed"),
    "few patients": ({"id": np.arange(ROWS) % 3}, {"patient_id": "id"}, "too few events"),
    "blank identifier": ({"id": [None, *NAMES[1:]]}, {"patient_id": "id"}, "blank in row 2"),
    "outcome as input": ({}, {"predictors": ["age", "ill"]}, "Take it out of `predictors`"),
    "names as input": ({"who": NAMES}, {"predictors": ["who"]}, "'who' looks like free text or identifiers"),
    "dates as input": ({"seen": NOT_INPUTS["seen"]}, {"predictors": ["seen"]}, "'seen' looks like dates"),
    "record number as input": ({"mrn": NOT_INPUTS["MRN"]}, {"predictors": ["mrn"]}, "looks like identifiers"),
    "record number as outcome": ({"mrn": NOT_INPUTS["MRN"]}, {"outcome": "mrn"}, "patient identifier"),
    "emails as input": ({"to": NOT_INPUTS["reach"]}, {"predictors": ["to"]}, "a report would reveal"),
    "remark in outcome": ({"ill": ["ring Zelda", *TABLE["ill"][1:]]}, {}, "rare ones in row 2.*needs two"),
    "minus nine": ({"age": [-9, *TABLE["age"][1:]]}, {}, "add 'age=-9' to `missing`"),
    "minus one": ({"age": [-1, *TABLE["age"][1:]]}, {}, "add 'age=-1' to `missing`"),
    "gap code": ({"age": [999, *TABLE["age"][1:]]}, {}, "add 'age=999' to `missing`"),
    "nine": ({"smoker": np.resize([0, 1, 9], ROWS)}, {}, "add 'smoker=9' to `missing`"),
    "no inputs": ({"age": 5}, {}, "No column is left"),
    "all at once": ({"crp": ["<0.5", *NOISE[1:]], "ill": ILL + 1}, {}, "(?s)2 problems.*`event`.*'<0.5'"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_refusals(load, fault):
    columns, options, message = REFUSED[fault]
    with pytest.raises(InputError, match=message) as refusal:
        load(columns, **options)
    assert "Zelda" not in str(refusal.value)


def test_too_many_categories(load):
    with pytest.raises(InputError, match="'town' has 240 categories, over the limit of 200"):
        towns = [f"town {row % 240}x" for row in range(10 * ROWS)]
        load({"town": towns, "age": rng.normal(size=10 * ROWS), "ill": rng.integers(2, size=10 * ROWS)},
             table=pd.concat([TABLE] * 10))  # fmt: skip


def test_a_problem_in_an_unused_column_does_not_matter(load):
    assert list(load({"crp": ["<0.5", *NOISE[1:]]}, predictors=["age"]).X) == ["age"]


def redcap_export(labelled):
    """A baseline row for each record, then two rows of a repeating laboratory form."""
    yes_no, ticked = (["No", "Yes"], ["Unchecked", "Checked"]) if labelled else ([0, 1], [0, 1])
    done = "Complete" if labelled else 2
    rows = []
    for record in range(ROWS):
        baseline = [TABLE["age"][record], ticked[record % 2], yes_no[int(ILL[record])], done]
        rows.append([record + 1, "", "", *baseline, "", ""])
        rows += [[record + 1, "labs", visit, "", "", "", "", NOISE[record - visit], done] for visit in (1, 2)]
    names = (
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,age,x___1,ill,a_complete,crp,b_complete"
    )
    if labelled:
        names = "Record ID,Repeat Instrument,Repeat Instance,Age,Risk (choice=A),Ill,Complete?,CRP,Complete?"
    return pd.DataFrame(rows, columns=names.split(","))


@pytest.mark.parametrize("labelled", [False, True], ids=["raw", "labels"])
def test_redcap_exports(load, labelled):
    table = redcap_export(labelled)
    once = load(table=table)
    assert once.X.to_numpy().tolist() == [[age, row % 2] for row, age in enumerate(TABLE["age"])]
    assert (once.y.tolist(), once.groups) == (ILL.tolist(), None)

    assert load(table=table.iloc[:, ::-1]).X.iloc[:, ::-1].equals(once.X)

    repeated = load(table=table, outcome="crp")
    assert repeated.patients == ROWS
    assert repeated.X.shape == (2 * ROWS, 3)
    assert repeated.X.iloc[:, 0].tolist() == TABLE["age"].repeat(2).tolist()


def test_redcap_events_join_baseline_to_follow_up(load):
    before = TABLE[["age"]].assign(redcap_event_name="baseline_arm_1")
    after = TABLE[["ill"]].assign(redcap_event_name="day_30_arm_1")
    cohort = load(table=pd.concat([before, after]).sort_index(kind="stable").reset_index(names="screening"))
    assert cohort.X.to_dict("list") == {"age": TABLE["age"].tolist()}
    assert cohort.y.tolist() == ILL.tolist()

"""Tell inputs from identifiers, dates, free text, bookkeeping and copies of the outcome."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.metrics import roc_auc_score

from clinrep.cohorts.values import DATE

UNNAMED = "(row label)"
PERSON = "(patient|pat|pt|subject|subj|participant|person|client|respondent|individual)"
NUMBER = "(id|identifier|no|nr|num|number|code|key|#)"
PATIENT_KEY = (
    rf"(.* )?(mrn|ssn|u?subjid|pid|seqn|{PERSON} ?{NUMBER})|id( ?{NUMBER})?|identifier|{PERSON}|record"
    rf"|((medical )?record|rec|study|case|chart|nhs|social security) ?{NUMBER}|hospital (no|number)"
)
PERSONAL_NAME = rf"(({PERSON}|first|last|full|given|family|middle|sur|fore|f|l) ?)?name|initials"
OTHER_IDENTIFIER = (
    r"(.* )?(id|uuid|identifier|e ?mail|(tele)?phone( number)?|address|post ?code|zip( ?code)?)|id .*"
    rf"|(visit|encounter|admission|account|accession|sample|specimen|serial|row) ?{NUMBER}"
    r"|row label|index|unnamed 0"
)
CODE = r"\pL{0,10}[-_ #]?\d{3,}[-\w]*"  # P0042


def _named(name: str, pattern: str) -> bool:
    words = re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return re.fullmatch(pattern, " ".join(words)) is not None


def has_identifying_name(name: str) -> bool:
    return any(_named(name, pattern) for pattern in (PATIENT_KEY, PERSONAL_NAME, OTHER_IDENTIFIER))


def could_key_patients(column: pd.Series) -> bool:
    """Whether a repeated value in this column would probably mean the same patient again."""
    values, name = column.dropna(), str(column.name)
    distinct = values.nunique()
    if _named(name, PATIENT_KEY):
        return distinct > 2  # a "patient" column can also tell patients from controls
    many = distinct > 20 and len(values) < 20 * distinct
    if _named(name, PERSONAL_NAME):
        return many and len(values) > 1.5 * distinct and _named(name, rf"(({PERSON}|full) ?)?name")
    coded = not is_numeric_dtype(values) and (values.str.fullmatch(CODE) & ~values.str.fullmatch(DATE)).all()
    return many and not _named(name, r".*(zip|post|icd|diag).*") and (coded or _named(name, ".* id"))


def why_not_an_input(column: pd.Series) -> str | None:
    """Return what the column is, if it should not be an input by default."""
    values, name = column.dropna(), str(column.name)
    distinct = values.nunique()
    if distinct < 2:
        return "empty or always the same"
    if (has_identifying_name(name) and distinct > 2) or could_key_patients(column):
        return "identifiers"
    if distinct > 2 and _named(name, r"(.* )?(date|dob|datetime|timestamp|birthdate)|date .*"):
        return "dates"
    if is_numeric_dtype(values):
        return "identifiers" if _is_serial_number(values) else None
    if values.str.fullmatch(DATE).mean() > 0.5:
        return "dates"
    long = distinct > 20 and values.str.len().mean() > 40
    remarks = _named(name, r"(.* )?(comments?|notes?|remarks?)") and set(values) != {"Yes", "No"}
    return "free text or identifiers" if long or remarks or singles_out_patients(column) else None


def singles_out_patients(text: pd.Series) -> bool:
    """Whether listing the column's categories would come close to listing patients."""
    distinct = text.nunique()
    personal = distinct > 2 and any(_named(str(text.name), kind) for kind in (PATIENT_KEY, PERSONAL_NAME))
    return personal or distinct * (5 if distinct > 20 else 2) > text.count()


def _is_serial_number(values: pd.Series) -> bool:
    """Whole numbers that never repeat, and that a measurement would not be: by name, length or spacing."""
    if len(values) < 20 or not values.is_unique or (values % 1 != 0).any():
        return False
    if _named(str(values.name), r".* (no|nr|num|number|code|key|#)|.*id"):
        return True
    long_and_unrounded = values.min() >= 1e6 and values.max() < 10 * values.min() and (values % 10 != 0).any()
    return bool(values.max() - values.min() < 3 * len(values) or long_and_unrounded)


def suspected_gap_code(column: pd.Series) -> int | None:
    """Return a value such as 999 or -99 that lies further from the others than they spread."""
    if not is_numeric_dtype(column):
        return None
    if set(column.dropna().unique()) in ({0, 1, 9}, {1, 2, 9}):
        return 9
    codes = column.isin([-9999, -999, -99, -9, 99, 888, 999, 9999, 99999])
    rest = column[~codes].dropna()
    if len(rest) < 10:
        return None
    spread = rest.max() - rest.min()
    for code in column[codes].unique():
        if code > rest.max() + spread or code < rest.min() - spread or (code <= -99 and rest.min() >= 0):
            return int(code)
    return None


def strength_alone(column: pd.Series, outcome: pd.Series) -> float:
    """Return the best AUC, or correlation, that the column's values or gaps reach by themselves."""
    binary = outcome.nunique() == 2
    scores = [column.isna().astype(float)]
    if is_numeric_dtype(column):
        scores.append(column)
    if not is_numeric_dtype(column) or column.nunique() <= min(10, column.count() / 5):
        scores.append(outcome.groupby(column, observed=True, dropna=False).transform("mean"))
        scores.append(outcome.groupby(column, observed=True).transform("mean"))
    best = 0.0
    for score in scores:
        x, y = score.dropna(), outcome[score.notna()]
        if len(x) < min(30, len(outcome)) or x.nunique() < 2 or y.nunique() < 2:
            continue
        if not binary:
            best = max(best, abs(x.corr(y)), abs(x.corr(y, method="spearman")))
        elif y.value_counts().min() >= 5:
            best = max(best, 0.5 + abs(roc_auc_score(y, x) - 0.5))
    return best

"""Tell inputs from identifiers, people's names, dates and free text."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from clinrep.gate import RARE, Gate
from clinrep.tables import headings
from clinrep.tables.headings import hints

MANY = 20  # more values than a category usually has
# An email address, a telephone number, or "Dr Rao"
CONTACT = r"\S+@\S+\.\w+|\(?\d{3}\)?[-. ]\d{3}[-. ]\d{4}|(Dr|Mr|Mrs|Ms|Miss|Prof)\.? \p{Lu}.*"
FULL_NAME = r"\p{Lu}[\pL'’.-]*,?( \p{Ll}{2,3}){0,2}( \p{Lu}[\pL'’.-]*){1,3}|\p{Lu}[\pL'’-]+,\p{Lu}\pL+"
WORDS = r"[\pL\pM'’.-]+(,? [\pL\pM'’.-]+){0,2}"
FEWEST_PEOPLE = 8  # most categories have fewer values, and hardly any table has fewer patients

DATES = "dates: compute an age or an interval to use them"
IDENTIFIERS = "identifiers"
SERIAL = "whole numbers that hardly repeat, like identifiers: name it in `predictors` if it is a measurement"
PEOPLE = "people's names or details"
SCATTERED = "free text or identifiers: most of its values belong to too few patients to be shown"


def distinct(column: pd.Series) -> pd.Series:
    return column.drop_duplicates().dropna()


def is_whole(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not (column.round() - column).abs().max() > 0


def why_not_an_input(column: pd.Series, values: pd.Series, patients: pd.Series, gate: Gate) -> str | None:
    """Say what a column with these distinct values is, if it should not be an input by default."""
    if names_a_patient(values) or (len(values) > MANY and hints(values, headings.IDENTIFIER)):
        return IDENTIFIERS
    if is_numeric_dtype(column):
        counts = column.count(), patients[column.notna()].nunique() if is_whole(values) else 0
        return SERIAL if any(is_serial(values, count) for count in counts) else None
    if names_people(values):
        return PEOPLE
    return SCATTERED if (gate.categories(column, patients) == RARE).sum() > column.count() / 2 else None


def would_reveal(values: pd.Series, why: str, patients: int) -> bool:
    """Whether a column that was set aside must stay so, even if the user asks for it."""
    if why == PEOPLE or (names_a_patient(values) and len(values) > MANY):
        return True
    return not is_numeric_dtype(values) and (why == DATES or len(values) > patients / 2)


def names_a_patient(values: pd.Series) -> bool:
    """Whether the heading calls it a patient's number. Two values tell patients from controls."""
    return len(values) > 2 and hints(values, headings.PATIENT_KEY)


def names_people(values: pd.Series) -> bool:
    """Whether these distinct values are plainly people's names or details."""
    if is_numeric_dtype(values):
        return False
    headed = hints(values, headings.PERSONAL) and not hints(values, headings.THING)
    return values.str.fullmatch(CONTACT).mean() > 0.5 or (headed and set(values) != {"Yes", "No"})


def like_full_names(values: pd.Series) -> bool:
    """Whether they are written as names are. No count tells a surgeon from a ward."""
    if (
        len(values) < (FEWEST_PEOPLE if hints(values, headings.THING) else 3)
        or values.str.fullmatch(FULL_NAME).mean() < 0.75
    ):
        return False
    # Never Smoker, Former Smoker and Current Smoker share a word, as do North Clinic and South Clinic.
    words = values.head(1000).str.casefold().str.split().explode()
    alike = len(values) <= 5 and words.duplicated().any()
    return not alike and words.str.fullmatch(headings.THING).sum() <= len(words) / 5


def may_name_people(values: pd.Series) -> bool:
    """Whether nothing rules out names: a long list of bare words could be anyone's, in any language."""
    if is_numeric_dtype(values):
        return False
    bare = len(values) >= FEWEST_PEOPLE and values.str.fullmatch(WORDS).mean() > 0.75
    headed = len(values) > 3 and hints(values, headings.SOMEONE)  # not Yes, No or Unknown
    return (
        (bare and not hints(values, headings.THING))
        or headed
        or names_people(values)
        or like_full_names(values)
    )


def is_date(values: pd.Series) -> bool:
    """Whether these are dates that the reader could not know: 20240131, or day numbers headed as dates."""
    if not is_numeric_dtype(values):
        return hints(values, headings.DATE) and values.str.contains(r"\d{4}|\d\d\D\d\d").mean() > 0.5
    if hints(values, headings.DATE) and values.min() > 5000:  # days since 1900 or 1960
        return True
    if not values.between(19e6, 21e6).all():
        return False
    return bool(((values // 100 % 100).between(1, 12) & (values % 100).between(1, 31)).all())


def is_long_number(values: pd.Series, digits: int) -> bool:
    """Whether most have so many digits, and are not rounded as a measurement would be."""
    return is_whole(values) and values.median() >= 10 ** (digits - 1) and (values % 10 != 0).mean() > 0.5


def is_serial(values: pd.Series, rows: int) -> bool:
    """Whether these whole numbers hardly repeat among so many rows or patients, as no measurement would."""
    if rows < MANY or not 0.95 * rows <= len(values) <= rows or not is_whole(values):
        return False
    # So many measurements in so short a range would have met by chance.
    crowded = len(values) == rows and values.max() - values.min() < min(rows**2 / 16, 3 * rows)
    crowded = crowded and not hints(values, headings.SHARED)
    return bool(crowded or is_long_number(values, digits=5) or hints(values, headings.NUMBERED))

"""Inputs that are probably not what they seem: codes for a gap, copies of the outcome, follow-up time."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from clinrep.gate import Gate
from clinrep.tables import headings
from clinrep.tables.headings import hints
from clinrep.tables.layout import as_text
from clinrep.tables.roles import MANY, distinct, is_whole

GIVEAWAY = 0.995
GAP_CODE = r"-?(7{2,}|8{2,}|9+[6-9]|9{2,}\.9+)|-[1-9]"


def find(X: pd.DataFrame, targets: list[pd.Series], patients: pd.Series, gate: Gate) -> list[str]:
    """Return a sentence for each doubt. It quotes only the values that the gate allows."""
    found = [doubt for y in targets for doubt in _leaks(X, y)]
    for column in [*targets, *(X[name] for name in X)]:
        if codes := _gap_codes(column):
            shown = gate.allows([patients[column == code].nunique() for code in codes])
            entries = " and ".join(f"'{column.name}={as_text(code)}'" for code in codes)
            found.append(
                f"Column {column.name!r} has values far from the rest. If they are codes for a gap, "
                f"add {entries if shown else 'them'} to `missing`."
            )
    return found


def _gap_codes(column: pd.Series) -> list[float]:
    """Return values such as 998, 999 or -9 that lie further from the others than they spread."""
    if not is_numeric_dtype(column):
        return []
    values = distinct(column)
    shaped = values[(values < 0) | (values >= 77)]
    shaped = shaped[(shaped.round() == shaped) | shaped.isin([99.9, 999.9, 99.99])]
    codes = [value for value in shaped if re.fullmatch(GAP_CODE, as_text(value))]
    rest = values[~values.isin(codes)]
    answers = rest[~rest.isin([7, 8, 9])]
    # 7, 8 and 9 beside a few answers, unless those thin out towards them as a count does
    few = is_whole(answers) and len(answers) > 1 and answers.between(0, 5).all()
    digits = few and (len(answers) == 2 or (9 in rest.array and (column == answers.max()).mean() > 0.05))
    found = list(rest.drop(answers.index)) if digits else []
    if not codes or column.isin(rest).sum() < 10:
        return sorted(found)
    low, high = rest.min(), rest.max()
    for code in sorted(codes, key=abs):
        spread, nines = high - low, set(as_text(code)) == {"9"}
        negative = low > 1 and spread > 0 if -6 < code < 0 else code < 0 <= low  # -1 is on many scales
        if negative or code > high + spread or (code < low - spread and (nines or code < -9)):
            found.append(code)
        else:
            low, high = min(low, code), max(high, code)
    return sorted(found)


def _leaks(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Return a sentence for each input that seems to come from the outcome, or from after it."""
    binary, found = y.dtype != "float64", []
    y = y.sample(frac=1, random_state=0)
    y = y.groupby(y).head(5000) if binary else y.head(10_000)  # enough to see a giveaway
    for name, column in X.loc[y.index].items():
        if (strength := _strength_alone(column, y)) >= GIVEAWAY:
            found.append(
                f"Column {name!r} alone all but determines {y.name!r} "
                f"({'AUC' if binary else 'correlation'} {strength:.3f}). "
                "Leave it out if it was recorded after the outcome or computed from it."
            )
        elif binary and _is_follow_up(column, y):
            found.append(
                f"Column {name!r} looks like the time until {y.name!r} or the end of follow-up, which nobody "
                "knows beforehand. If so, leave it out. The kit does not handle censoring, so the outcome "
                "should be the event within a period for which everyone was followed."
            )
    return found


def _auc(score: pd.Series, y: pd.Series) -> float:
    ranks = score.rank()
    return 0.5 + (ranks[y == 1].mean() - ranks[y == 0].mean()) / ranks.count()


def _is_follow_up(column: pd.Series, y: pd.Series) -> bool:
    if not is_numeric_dtype(column) or column.min() < 0 or column.nunique() < 10:
        return False
    # Where follow-up is of fixed length, those without the event all reach its end.
    at_end = (column == column.max())[column.notna()].groupby(y).mean()
    if at_end.max() > 0.8 and at_end.min() < 0.1 and column.nunique() > MANY:
        return True
    auc = _auc(column, y)
    by_name = hints(column, headings.FOLLOW_UP) and abs(auc - 0.5) > 0.05
    if by_name or (hints(column, headings.DURATION) and auc < 0.3):
        return True
    # A marker may have this shape too, so a weak or reversed link counts only if the values could be days.
    in_days = is_whole(column) and column.max() > 100
    counts = column.groupby(y).count()
    clear = abs(auc - 0.5) > max(0.07, (1 / counts).sum() ** 0.5)  # 3.5 standard errors
    return clear and (auc < 0.3 or in_days) and _is_staggered(column, y == int(auc < 0.5))


def _is_staggered(column: pd.Series, ended: pd.Series) -> bool:
    """Whether events start near zero, while the others' values stop short, as at a study's closing date."""
    if column.nunique() <= 2 * MANY or hints(column, headings.AGE):  # a scale has fewer values
        return False
    middle, high, top = column[~ended].quantile([0.5, 0.9, 0.98])
    early = column[ended].quantile(0.05) < 0.15 * middle and column.min() < 0.07 * middle
    return bool(early and 2 < top < 1.4 * high and (column == 0).mean() < 0.03)


def _strength_alone(column: pd.Series, outcome: pd.Series) -> float:
    """Return the best AUC, or correlation, that the column's values or gaps reach by themselves."""
    scores = [column.isna().astype(float)] if column.hasnans else []
    if is_numeric_dtype(column):
        scores.append(column)
    if not is_numeric_dtype(column) or column.nunique() <= min(10, column.count() / 5):
        scores.append(outcome.groupby(column, observed=True, dropna=False).transform("mean"))
        scores.append(scores[-1].mask(column.isna()))
    best = 0.0
    for score in scores:
        x, y = score.dropna(), outcome[score.notna()]
        if len(x) < min(30, len(outcome)) or x.nunique() < 2 or y.nunique() < 2:
            continue
        if outcome.dtype == "float64":
            best = max(best, abs(x.corr(y)), abs(x.rank().corr(y.rank())))
        elif min(y.sum(), len(y) - y.sum()) >= 5:
            best = max(best, 0.5 + abs(_auc(x, y) - 0.5))
    return best

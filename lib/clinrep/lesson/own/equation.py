"""equation.yml: a regression in its columns' own units, which anyone can read or type."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
import yaml
from pydantic import BaseModel, Field, FiniteFloat, ValidationError
from scipy.special import expit
from sklearn.pipeline import Pipeline

from clinrep.cohort import Cohort
from clinrep.errors import InputError, refuse, suggest
from clinrep.gate import RARE
from clinrep.lesson.parameters import read_settings
from clinrep.tables.inputs import YES_OR_NO, as_numbers
from clinrep.tables.values import same_value

RENUMBERED = (
    " own_data numbered that column's values, in case they were names. Run own_data again with the column in "
    "`categories` if they are not, or left out of `predictors` if they are."
)


class Equation(BaseModel, extra="forbid"):
    """A term is a column of numbers, or "column=level". A value outside a column's `levels` is a gap."""

    format: int = Field(1, ge=1, le=1)
    link: Literal["logit", "identity"]
    intercept: FiniteFloat
    terms: dict[str, FiniteFloat] = Field(min_length=1)
    fill: dict[str, float | str] = {}
    levels: dict[str, list[str]] = {}

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            return cls.model_validate(read_settings(Path(path)))
        except ValidationError as error:
            faults = (f"{': '.join(map(str, each['loc']))} ({each['msg']})" for each in error.errors())
            raise InputError(f"Correct the equation file at {'; '.join(faults)}.") from None

    @classmethod
    def from_regression(cls, fitted: Pipeline, cohort: Cohort) -> Self:
        """Undo the scaling of a fitted `penalised_regression`."""
        prepared, regression = fitted["prepare"], fitted["regression"]
        scaled = regression.coef_.ravel()
        used = (
            np.abs(scaled) > 1e-12 * np.abs(scaled).max()
        )  # an ignored term keeps a speck of rounding error
        weights = used * scaled / prepared["scale"].scale_
        intercept = np.ravel(regression.intercept_)[0] - weights @ prepared["scale"].mean_
        link = "logit" if cohort.task == "binary" else "identity"
        equation = cls.model_construct(link=link, intercept=float(intercept), terms={})
        lines = zip(weights.tolist(), as_numbers(pd.Series(prepared["fill"].statistics_)), strict=True)
        known = {
            column.name: ["No", "Yes"] if column.why == YES_OR_NO else column.levels
            for column in cohort.columns
        }
        for name in cohort.X:
            levels = known[name]
            terms = [f"{name}={level}" for level in levels[1:]] if levels else [name]
            own = {term: next(lines) for term in terms}
            if not any(weight for weight, _ in own.values()):
                continue
            equation.terms |= {term: weight for term, (weight, _) in own.items() if weight}
            medians = {term: median for term, (_, median) in own.items()}
            if levels:
                equation.levels[name] = levels
            if levels and 0.5 not in medians.values():  # an even split has no one level
                medians = {name: levels[np.argmax([0.5, *medians.values()])]}
            equation.fill |= medians
        return equation

    def text(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)

    def columns(self, known: Iterable[str]) -> dict[str, tuple[str, str]]:
        """Return each term's column, as the table spells it, and its level or "". Either may hold a "="."""
        names = {name.casefold(): name for name in known} | {name: name for name in known}
        found: dict[str, tuple[str, str]] = {}
        for term in self.terms:
            for cut in [len(term), *(place for place, sign in enumerate(term) if sign == "=")]:
                if name := names.get(term[:cut].strip()) or names.get(term[:cut].strip().casefold()):
                    found.setdefault(term, (name, term[cut + 1 :].strip()))
        refuse(
            f"The equation names {term!r}, but there is no such column.{suggest(term.split('=')[0], known)}"
            for term in self.terms
            if term not in found
        )
        used = {key.casefold() for term, (name, _) in found.items() for key in (term, name)}
        unused = (
            key
            for key in self.fill
            if key.casefold() not in used and key.partition("=")[0] not in self.levels
        )
        refuse(f"The equation's `fill` names {key!r}, which is in none of its terms." for key in unused)
        return found

    def predict(self, table: pd.DataFrame) -> pd.Series:
        """Return a risk or value for each row of a table as read, or NaN where a gap has no `fill`."""
        total = self.intercept + sum(
            self.terms[term] * self._values(term, table[name], level)
            for term, (name, level) in self.columns(list(table)).items()
        )
        return expit(total) if self.link == "logit" else total

    def _values(self, term: str, column: pd.Series, level: str) -> pd.Series:
        name, fills = str(column.name).casefold(), {key.casefold(): value for key, value in self.fill.items()}
        fill = fills.get(term.casefold(), fills.get(name, np.nan))
        if level:
            keys = {value: same_value(value) for value in column.dropna().unique()}
            listed = {key.casefold(): levels for key, levels in self.levels.items()}
            known, wanted = [same_value(each) for each in listed.get(name, [])], same_value(level)
            if level != RARE and wanted not in keys.values():
                remedy = RENUMBERED if level.startswith("#") else ""
                raise InputError(
                    f"The equation names {term!r}, but {column.name!r} has no value {level!r}.{remedy}"
                )
            if name in fills and term.casefold() not in fills:
                if same_value(fill) not in [*known, *keys.values()]:
                    raise InputError(f"The equation's `fill` has {fill!r}, but {column.name!r} does not.")
                fill = same_value(fill) == wanted
            other = RARE if RARE in known else ""
            keys = {value: key if key in known or not known else other for value, key in keys.items()}
            column = column.map({value: key == wanted for value, key in keys.items() if key})
        try:
            numbers = column.replace({"No": "0", "Yes": "1"}) if column.dtype == "str" else column
            return as_numbers(numbers).fillna(float(fill))
        except ValueError:
            raise InputError(
                f"The term {term!r} and its `fill` need numbers. For a category, write column=level."
            ) from None

"""Decide whose row each is: by the key that was given or found, or else by rows that repeat."""

from clinrep.tables import headings, keys
from clinrep.tables.layout import name_rows
from clinrep.tables.reading import Table

SECOND_KEY = "may also tell patients apart: if it does, set `patient_id` to it"
ADVICE = "If that is wrong, set `patient_id` to the column that tells patients apart, or to none."


class Linkage:
    """Each row's patient, and what the user must be told of how she was found.

    `key` is the column that tells patients apart, and `why` has the reason for each column that is no input.
    `stated` means that the user or the file said who is who, so that there is nothing to doubt.
    """

    def __init__(self, table: Table, rows: keys.Rows, key: str | None, all_apart: bool) -> None:
        self.rows, self.frame = rows, rows.frame
        self.notes: list[str] = []
        self.problems: list[str] = []
        self.why = dict(table.aside)
        given, numbered = bool(key or all_apart), _is_numbered(rows)
        self.stated = given or bool(table.record) or numbered
        self._use(key if given else table.record)
        if key and (blank := self._blank(key, allowed=0)):
            self.problems.append(f"`patient_id` {key!r} is blank in {blank}. Fill it in.")

        columns = list(self.frame.columns[~rows.is_outcome])
        dates = sorted(name for name in columns if table.is_date(rows.values[name]))
        undated = [name for name in columns if name not in dates]
        if not table.record:
            found = rows.key(undated, self.patients) or rows.birth_date([] if numbered else dates)
            if found and not given:
                self._use_found(found)
            elif found and found != key:
                self.why[found] = SECOND_KEY

        if not self.patients.is_unique:
            said = f"Rows that share {self.key!r} count as one patient, and stay in one fold."
            self.notes.append(said if given else f"{said} {ADVICE}")
        elif not all_apart:
            self._join_repeats([name for name in columns if name not in self.why], dates)

    def _use(self, key: str | None) -> None:
        self.key = key
        self.patients = keys.number_patients(self.frame[key] if key else self.frame.index.to_series())
        if key:
            self.why[key] = "tells patients apart"

    def _use_found(self, key: str) -> None:
        self._use(key)
        if blank := self._blank(key, allowed=max(4, len(self.frame) / 50)):  # any could be a repeat
            self.problems.append(
                f"{key!r} seems to tell patients apart, but is blank in {blank}. "
                f"Fill it in, or leave those rows out. {ADVICE}"
            )

    def _blank(self, key: str, allowed: float) -> str:
        """Name the rows that lack the key, if there are more than allowed."""
        lacking = self.frame.index[self.frame[key].isna()]
        return name_rows(lacking) if len(lacking) > allowed else ""

    def _join_repeats(self, columns: list[str], dates: list[str]) -> None:
        # Copies of a row may each have a number or a date of their own.
        repeating = [name for name in columns if len(self.rows.values[name]) < self.frame[name].count()]
        if not repeating:
            return
        which, joined = "repeat each other", self.rows.copies(set(repeating) - set(dates))
        if joined is None:
            which, joined = "share a patient's traits", self.rows.visits(repeating)
        if joined is not None:
            self.patients = joined
            self.notes.append(
                f"Some rows {which} more than chance explains. They count as one patient, and stay in one "
                "fold. If they are different patients, set `patient_id` to none."
            )


def _is_numbered(rows: keys.Rows) -> bool:
    """Whether a column is headed as the patient's own number, and says that no patient repeats."""
    full = (values for values in rows.values.values() if len(values) == len(rows.frame))
    return any(headings.hints(values, headings.PATIENT_NUMBER) for values in full)

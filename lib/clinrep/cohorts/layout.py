"""Find the table in a sheet or text file: below any title, above any totals."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from clinrep.errors import InputError

SUMMARY = r"(?i)(grand |sub)?(totals?|sum|mean|average)( ?\(.*\))?:?"
EMPTY = "The file holds no table. It needs a row of column names, then a row for each patient."


class Grid:
    """Rows of text, packed a block at a time so that memory stays near the size of the file."""

    def __init__(self) -> None:
        self.blocks: list[pd.DataFrame] = []
        self.lengths: list[int] = []

    def extend(self, rows: Iterable[list[str]]) -> None:
        block = []
        for row in rows:
            block.append(row)
            self.lengths.append(len(row))
            if len(block) == 10_000:
                self._pack(block)
                block = []
        self._pack(block)

    def _pack(self, block: list[list[str]]) -> None:
        width = max(map(len, block), default=0)
        self.blocks.append(pd.DataFrame([row + [""] * (width - len(row)) for row in block], dtype="str"))


def as_text(cell: object) -> str:
    """Write a typed cell as a CSV file would hold it."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def tidy(text: str) -> str:
    """Remove differences that cannot be seen: stray spaces, and two ways to encode an accent."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def find_table(grid: Grid) -> tuple[pd.DataFrame, list[str]]:
    """Return the patients' rows under their column names, and notes on what was skipped."""
    cells = pd.concat(grid.blocks, ignore_index=True).astype("str").fillna("")
    cells = cells.set_axis(cells.index + 1).apply(lambda column: column.str.strip())
    lengths = pd.Series(grid.lengths, index=cells.index)
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(cells) < 2:
        raise InputError(EMPTY)
    top = _header_row(cells.head(100))
    header, body = cells.loc[top], cells.loc[top + 1 :]
    notes = (
        [f"The column names are in row {top}; the rows above were skipped."] if top > cells.index[0] else []
    )

    ends = [row for row, values in body.tail(10).iterrows() if not _is_footer(values, body)]
    footer = body.tail(10).loc[ends[-1] + 1 if ends else 0 :].index
    skipped = footer.union(body.index[(body == header).all(axis=1)])
    if len(skipped):
        notes.append(f"Skipped as totals, footnotes or repeated column names: {name_rows(skipped)}.")
        body = body.drop(skipped)
    if body.empty:
        raise InputError(EMPTY)

    used = (header != "") | (body != "").any()
    usual = lengths[body.index].mode()[0]
    if header.index[used].max() >= min(usual, lengths[top]):
        usual = lengths[top]
    ragged = body.index[lengths[body.index] != usual]
    if len(ragged):
        raise InputError(
            f"The cells do not line up with the column names in {name_rows(ragged)}. Give every row "
            f"{usual} cells, and put quotation marks around values that contain the delimiter."
        )
    return body.loc[:, used].set_axis(header[used].tolist(), axis=1), notes


def name_rows(rows: pd.Index) -> str:
    """Point to cells by row number, which never reveals what they hold."""
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:3]))}{more}"


def _header_row(opening: pd.DataFrame) -> int:
    """Return the row with most words that do not recur in their column."""
    opening = opening.drop_duplicates()
    worded = opening.apply(lambda column: column.str.contains(r"\pL"))
    unique_words = (worded & ~opening.apply(pd.Series.duplicated, keep=False)).sum(axis=1)
    top = int(unique_words.idxmax())
    filled = (opening != "").sum(axis=1)
    patients_above = (filled.loc[: top - 1] >= max(filled[top], 3)).any()
    if patients_above or worded.loc[top].sum() <= filled[top] * 2 / 3 or unique_words[top] <= filled[top] / 2:
        raise InputError("No row of column names was found. Put one above the first patient, in words.")
    return top


def _is_footer(values: pd.Series, body: pd.DataFrame) -> bool:
    filled = values[values != ""]
    footnote = len(values) > 2 and filled.index.tolist() == [values.index[0]] and " " in filled.iloc[0]
    # "Average" is a category, not a summary, if other rows have it too.
    summary = re.fullmatch(SUMMARY, filled.iloc[0]) and (body[filled.index[0]] == filled.iloc[0]).sum() == 1
    return bool(footnote or summary)

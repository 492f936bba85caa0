"""What the course takes from a notebook's stored outputs."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from clinrep.errors import InputError
from clinrep.papers import PAPERS
from clinrep.papers.audit import Figures, published
from clinrep.runs.lab import edition

KEY_SECTIONS = {
    "Class plan": {"plan"},
    "Exercises and their answers": {"exercise"},
    "Prompts and model answers": {"prompts", "answer"},
    "Quiz": {"quiz"},
}


class Picture(NamedTuple):
    png: bytes
    alt: str
    position: str  # where a live figure stands, in words


@dataclass(frozen=True)
class Chapter:
    stem: str  # 01_flu
    notebook: NotebookNode

    @property
    def name(self) -> str:
        return self.stem.partition("_")[2]

    @property
    def title(self) -> str:
        return self.notebook.cells[0].source.partition("\n")[0].removeprefix("# ")

    @property
    def paper(self) -> Figures | None:
        return published(self.name) if self.name in PAPERS else None

    def download(self, instructor: bool = False) -> str:
        """Return the notebook as an address. A browser would show a file from the disk, and not save it."""
        content = nbformat.writes(edition(self.notebook, instructor)).encode()
        return f"data:application/x-ipynb+json;base64,{b64encode(content).decode()}"

    def illustrated(self, kind: str) -> list[tuple[NotebookNode, Picture | None]]:
        """Return each `quiz` or `slide`, with the figure that it names."""
        pictures, items = figures(self.notebook), declared(self.notebook, kind)
        for name in (item["figure"] for item in items):
            if name and name not in pictures:
                raise InputError(
                    f"A {kind} of {self.stem} names the figure {name!r}, which it does not show."
                )
        return [(item, pictures.get(item["figure"])) for item in items]


def declared(notebook: NotebookNode, kind: str) -> list[NotebookNode]:
    """Return each `live`, `exercise`, `quiz` or `slide` of a notebook, as it was declared."""
    return [output.metadata[kind] for output in _outputs(notebook, kind)]


def figures(notebook: NotebookNode) -> dict[str, Picture]:
    """Return a notebook's figures by name. A live figure is at its starting position."""
    return {output.metadata.figure: _picture(output) for output in _outputs(notebook, "figure")}


def _picture(output: NotebookNode) -> Picture:
    live = output.metadata.get("live")
    position = f"{live.label}: {live.positions[live.start].text}" if live else ""
    return Picture(b64decode(output.data["image/png"]), output.metadata["image/png"].alt, position)


def _outputs(notebook: NotebookNode, kind: str) -> list[NotebookNode]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if kind in output.get("metadata", {})]


def instructor_key(notebook: NotebookNode, title: str) -> NotebookNode | None:
    """Gather a lesson's plan, answers and quiz, if it has any."""
    cells = []
    for heading, tags in KEY_SECTIONS.items():
        tagged = [cell for cell in notebook.cells if tags & set(cell.metadata.get("tags", []))]
        cells += [new_markdown_cell(f"## {heading}"), *tagged] if tagged else []
    return NotebookNode(cells=[new_markdown_cell(f"# Key: {title}"), *cells]) if cells else None

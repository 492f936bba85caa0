"""The cells of a notebook that each reader gets."""

from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from clinrep.runs.pages import INSTRUCTOR_TAGS, without_tags

KEY_SECTIONS = {
    "Class plan": {"plan"},
    "Exercises and solutions": {"exercise", "solution"},
    "Prompts and model answers": {"prompts", "answer"},
}


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def _checks(notebook: NotebookNode) -> set[str]:
    """Return the ids of the cells that check an answer or act on it, and so were run on the solution."""
    found, solved = set(), False
    for cell in notebook.cells:
        solved = "solution" in _tags(cell) or (solved and cell.cell_type == "code")
        if cell.cell_type == "code" and "exercise" in _tags(cell) and solved:
            found.add(cell.id)
    return found


def student_notebook(notebook: NotebookNode) -> NotebookNode:
    """Remove the instructor's cells, and every output that rests on a solution."""
    edition, checks = deepcopy(without_tags(notebook, INSTRUCTOR_TAGS)), _checks(notebook)
    for cell in edition.cells:
        if cell.id in checks:
            cell.outputs, cell.execution_count = [], None
    return edition


def reading_edition(notebook: NotebookNode) -> NotebookNode:
    """The student's notebook without its checks, which do nothing on a web page."""
    checks = _checks(notebook)
    return new_notebook(cells=[cell for cell in student_notebook(notebook).cells if cell.id not in checks])


def instructor_key(notebook: NotebookNode, title: str) -> NotebookNode | None:
    """Gather a lesson's plan, solutions and model answers, if it has any."""
    cells = []
    for heading, tags in KEY_SECTIONS.items():
        tagged = [
            cell for cell in notebook.cells if tags & _tags(cell) and "check_answer(" not in cell.source
        ]
        cells += [new_markdown_cell(f"## {heading}"), *tagged] if tagged else []
    return new_notebook(cells=[new_markdown_cell(f"# Key: {title}"), *cells]) if cells else None

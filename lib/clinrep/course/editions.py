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


def _is_check(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "check_answer(" in cell.source


def student_notebook(notebook: NotebookNode) -> NotebookNode:
    """Remove the instructor's cells, and the verdicts that the checks gave on the solutions."""
    edition = deepcopy(without_tags(notebook, INSTRUCTOR_TAGS))
    for cell in filter(_is_check, edition.cells):
        cell.outputs, cell.execution_count = [], None
    return edition


def reading_edition(notebook: NotebookNode) -> NotebookNode:
    """The student's notebook without its checks, which do nothing on a web page."""
    return new_notebook(cells=[cell for cell in student_notebook(notebook).cells if not _is_check(cell)])


def instructor_key(notebook: NotebookNode, title: str) -> NotebookNode | None:
    """Gather a lesson's plan, solutions and model answers, if it has any."""
    cells = []
    for heading, tags in KEY_SECTIONS.items():
        tagged = [cell for cell in notebook.cells if tags & set(cell.metadata.get("tags", []))]
        if tagged:
            cells += [new_markdown_cell(f"## {heading}"), *(cell for cell in tagged if not _is_check(cell))]
    return new_notebook(cells=[new_markdown_cell(f"# Key: {title}"), *deepcopy(cells)]) if cells else None

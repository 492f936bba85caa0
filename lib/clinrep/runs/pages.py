"""An executed notebook as an HTML page that needs no network and no script."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from latex2mathml.converter import convert as to_mathml
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

INSTRUCTOR_TAGS = {"solution", "answer", "plan"}
CODE_STYLE = HtmlFormatter(style="xcode", cssclass="code")
NOTEBOOK_LINK = re.compile(r'<a href="(\d\d_\w+)\.ipynb(#[^"]*)?">(.*?)</a>', re.S)


def without_tags(notebook: NotebookNode, tags: set[str]) -> NotebookNode:
    """Return the notebook less the cells that carry any of these tags."""
    kept = [cell for cell in notebook.cells if not tags & set(cell.metadata.get("tags", []))]
    return NotebookNode({**notebook, "cells": kept})


@cache
def templates(*packages: str) -> Environment:
    """Return the page templates: this package's, and those of any others named."""
    loaders = [PackageLoader(package) for package in (*packages, "clinrep.runs")]
    environment = Environment(
        loader=ChoiceLoader(loaders), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"markdown": markdown, "python": _python, "scrolling": _scrolling}
    environment.globals["code_style"] = Markup(CODE_STYLE.get_style_defs(".code"))
    return environment


@cache
def _parser() -> MarkdownIt:
    def formula(latex: str, options: dict[str, Any]) -> str:
        return to_mathml(latex, display="block" if options["display_mode"] else "inline")

    parser = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=4)
    return parser.use(dollarmath_plugin, renderer=formula, allow_space=False, allow_digits=False)


def markdown(text: str) -> Markup:
    """Render the kit's own prose. Users' text never passes through here."""
    return _scrolling(_parser().render(text))


def _python(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), CODE_STYLE).replace("<pre>", '<pre tabindex="0">'))


def _scrolling(html: str) -> Markup:
    """Let wide tables scroll on a phone, by touch or keyboard."""
    html = re.sub(r"<style scoped>.*?</style>", "", html, flags=re.S)
    html = re.sub(r"(\(\S+ to \S+\))</td>", r'<span class="interval">\1</span></td>', html)
    html = re.sub(r"<(td(?=>[^<]{25})|th(?=>[^<]{40}))>", r'<\1 class="wordy">', html)
    opened = html.replace("<table", '<div class="scroll" tabindex="0"><table')
    return Markup(opened.replace("</table>", "</table></div>"))


def _runs(notebook: NotebookNode) -> list[list[NotebookNode]]:
    """Group the cells so that code with nothing to show shares one fold with the code after it."""

    def plain_code(cell: NotebookNode) -> bool:
        return cell.cell_type == "code" and not {"parameters", "solution"} & set(
            cell.metadata.get("tags", [])
        )

    runs: list[list[NotebookNode]] = []
    for cell in notebook.cells:
        if runs and plain_code(cell) and plain_code(before := runs[-1][-1]) and not before.outputs:
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs


def page_parts(notebook: NotebookNode, link: Callable[[str], str] | None = None) -> dict[str, Any]:
    """Return a page's title, contents and body.

    `link` gives the address of another notebook's page; without it such links become plain text.
    """

    def relink(match: re.Match) -> str:
        return f'<a href="{escape(link(match[1]))}{match[2] or ""}">{match[3]}</a>' if link else match[3]

    body = NOTEBOOK_LINK.sub(relink, templates().get_template("cells.html").render(runs=_runs(notebook)))
    (_, _, title), *headings = re.findall(r'<h([12]) id="([^"]*)">(.*?)</h\1>', body)
    contents = [
        {"level": int(level), "anchor": anchor, "text": Markup(text)} for level, anchor, text in headings
    ]
    heading, _, rest = body.partition("</h1>")
    return {
        "title": Markup(title).striptags(),
        "heading": Markup(heading + "</h1>"),
        "contents": contents,
        "body": Markup(rest),
    }


def report(notebook: NotebookNode, results: dict[str, Any]) -> str:
    return templates().get_template("report.html").render(**page_parts(notebook), results=results)

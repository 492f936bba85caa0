"""Quizzes and decks, read back by code that did not write them."""

import io
from base64 import b64decode, b64encode
from datetime import date
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import nbformat
import pptx
import pytest
from bs4 import BeautifulSoup
from moodle_xml_parser.parser import parse_bytes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from clinrep.course.editions import Chapter, declared, figures
from clinrep.course.quizzes import canvas_quiz, moodle_quiz
from clinrep.course.slides import slide_deck
from clinrep.errors import InputError
from clinrep.lesson.exercises import choice_question
from clinrep.lesson.parameters import notebook_path
from clinrep.lesson.replication import citation
from clinrep.papers import PAPERS

# Each would mean something to Markdown, text2qti, HTML or XML.
AWKWARD = [
    "1. Is p < 0.05 & <b>AUC</b> > 0.7?",
    '*b) costs $5 or $6 -- "cheap"... isn\'t it',
    "% of hidden_units_ `x` \\SI{1}{m} ![a](b) <!-- c -->",
    "# ]]> &amp; Barré ≥ 5 µg {.x}",
]


def made_up(wording=AWKWARD, figure="dot", times=1):
    first, second, third, fourth = wording
    asked = choice_question(first, second, {third: fourth, fourth: first}) | {"why": third, "figure": figure}
    slide = {"title": first, "figure": figure, "points": wording, "notes": second}
    live = {"label": "Threshold", "start": 1, "positions": [{"text": "10%"}, {"text": "20%"}]}
    Image.new("RGB", (30, 90)).save(png := io.BytesIO(), "png")
    outputs = [
        new_output(
            "display_data",
            {"image/png": b64encode(png.getvalue()).decode()},
            metadata={"figure": "dot", "image/png": {"alt": second}, "live": live},
        ),
        new_output("display_data", metadata={"slide": slide}),
        *[new_output("display_data", metadata={"quiz": asked})] * times,
    ]
    cells = [new_markdown_cell("# Risk < 5% & more/less"), new_code_cell(outputs=outputs)]
    return Chapter("09_made_up", new_notebook(cells=cells))


@pytest.fixture(scope="module", params=[*PAPERS, "awkward"])
def chapter(request):
    if request.param == "awkward":
        return made_up()
    path = notebook_path(request.param)
    return Chapter(path.stem, nbformat.read(path, 4))


def shown(html):
    return BeautifulSoup(f"<div>{html or ''}</div>", "html.parser")


def pictures_in(html, fetch):
    return [(fetch(image["src"]), image["alt"]) for image in shown(html).select("img")]


def pictures_of(item, chapter):
    return [figures(chapter.notebook)[item.figure][:2]] if item.figure else []


def mark(item, choice):
    """Follow an item's rules as QTI 1.2 lays down, and return the score and the feedback."""
    feedback = {
        each.get("ident"): each.findtext(".//{*}mattext") for each in item.iterfind("{*}itemfeedback")
    }
    score, told = 0, []
    for rule in item.iterfind(".//{*}respcondition"):
        (condition,) = rule.find("{*}conditionvar")
        if condition.tag.endswith("other") or condition.text == choice:
            score = float(rule.findtext("{*}setvar", score))
            told += [feedback[each.get("linkrefid")] for each in rule.iterfind("{*}displayfeedback")]
            if rule.get("continue") == "No":
                break
    return score, [shown(each).text for each in told]


def test_canvas_would_mark_each_choice_and_give_its_feedback(chapter):
    package = ZipFile(io.BytesIO(canvas_quiz(chapter)))
    manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
    listed = {
        each.get("href"): package.read(unquote(each.get("href"))) for each in manifest.iterfind(".//{*}file")
    }
    quiz = ElementTree.fromstring(listed[manifest.find(".//*[@type='imsqti_xmlv1p2']/{*}file").get("href")])
    assert quiz.find("{*}assessment").get("title") == chapter.title
    items = quiz.findall(".//{*}item")
    assert items
    for item, asked in zip(items, declared(chapter.notebook, "quiz"), strict=True):
        question = item.findtext("{*}presentation/{*}material/{*}mattext")
        assert shown(question).text == asked.question
        found = pictures_in(question, lambda src: listed[src.removeprefix("%24IMS-CC-FILEBASE%24/")])
        assert found == pictures_of(asked, chapter)
        marked = {
            shown(label.findtext(".//{*}mattext")).text: mark(item, label.get("ident"))
            for label in item.iterfind(".//{*}response_label")
        }
        wrong = {each.text: (0, [asked.why, each.feedback]) for each in asked.choices if not each.right}
        assert marked == {asked.answer: (100, [asked.why]), **wrong}


def test_a_moodle_parser_reads_each_choice_and_its_feedback(chapter):
    file, quiz = moodle_quiz(chapter), declared(chapter.notebook, "quiz")
    assert file.startswith(b"<?xml") and quiz
    for read, asked in zip(parse_bytes(file)["multichoice"], quiz, strict=True):
        assert read.single and read.general_feedback == asked.why
        assert [(each.answer, each.score_fraction, each.feedback) for each in read.options] == [
            (each.text, 100 * (each.text == asked.answer), each.feedback) for each in asked.choices
        ]
    for read, asked in zip(
        ElementTree.fromstring(file).iterfind("*[@type='multichoice']"), quiz, strict=True
    ):
        question = read.findtext("questiontext/text")
        assert shown(question).text == asked.question
        assert [shown(each.text).text for each in read.iterfind("answer/text")] == [
            each.text for each in asked.choices
        ]
        held = {f"@@PLUGINFILE@@/{each.get('name')}": b64decode(each.text) for each in read.iter("file")}
        assert pictures_in(question, held.get) == pictures_of(asked, chapter)


def test_a_deck_holds_the_plan_with_each_figure_whole_and_described(chapter):
    deck, plan = pptx.Presentation(io.BytesIO(slide_deck(chapter))), declared(chapter.notebook, "slide")
    opening, *slides = deck.slides
    assert deck.slide_width * 9 == deck.slide_height * 16 and opening.shapes.title.text == chapter.title
    assert plan and len(slides) == len(plan) + 2 * bool(chapter.paper)
    for slide, planned in zip(slides, plan, strict=False):
        assert all(shape.is_placeholder for shape in slide.shapes)
        words = [
            each.text
            for shape in slide.shapes
            if shape.has_text_frame
            for each in shape.text_frame.paragraphs
        ]
        position = [figures(chapter.notebook)[planned.figure].position] if planned.figure else []
        assert words == [planned.title, *planned.points, *filter(None, position)]
        for shape in list(slide.placeholders)[1:]:
            if shape.has_text_frame:
                assert bool(shape.element.xpath(".//a:buNone")) == ("\n" not in shape.text)
        assert slide.shapes.title.text == planned.title
        assert slide.notes_slide.notes_text_frame.text == planned.notes
        pictures = [shape for shape in slide.shapes if not shape.has_text_frame]
        described = [(each.image.blob, each.element.xpath(".//@descr")[0]) for each in pictures]
        assert described == pictures_of(planned, chapter)
        for each in pictures:
            assert each.width / each.height == pytest.approx(each.image.size[0] / each.image.size[1])
            assert not any([each.crop_left, each.crop_right, each.crop_top, each.crop_bottom])
            assert each.left + each.width < deck.slide_width and each.top + each.height < deck.slide_height
    if chapter.paper:
        prompts, source = slides[-2:]
        assert prompts.placeholders[1].text.startswith("1. ") and "\n2. " in prompts.placeholders[1].text
        assert "\n2. " in prompts.notes_slide.notes_text_frame.text
        assert citation(chapter.paper) in source.placeholders[1].text


def test_a_slide_says_where_its_live_figure_stands():
    slide = pptx.Presentation(io.BytesIO(slide_deck(made_up()))).slides[1]
    assert slide.placeholders[3].text == "Threshold: 20%" not in slide.placeholders[1].text


def test_a_rebuild_on_any_day_gives_the_same_bytes(course):
    archives = [path for path in course.rglob("*.*") if path.suffix in (".zip", ".pptx", ".docx")]
    assert len(archives) == 2 * len(PAPERS) + 2
    for package in map(ZipFile, archives):
        assert {entry.date_time for entry in package.infolist()} == {(2000, 1, 1, 0, 0, 0)}
        assert not any(f">{date.today()}".encode() in package.read(name) for name in package.namelist())
    path = notebook_path("flu")
    flu = Chapter(path.stem, nbformat.read(path, 4))
    assert (course / "instructor/slides/01_flu.pptx").read_bytes() == slide_deck(flu)
    assert (course / "instructor/quizzes/01_flu_canvas.zip").read_bytes() == canvas_quiz(flu)
    assert (course / "instructor/quizzes/01_flu_moodle.xml").read_bytes() == moodle_quiz(flu)


@pytest.mark.parametrize("export", [canvas_quiz, moodle_quiz, slide_deck])
def test_a_misspelt_figure_is_named(export):
    with pytest.raises(InputError, match="09_made_up names the figure 'dott'"):
        export(made_up(figure="dott"))


def test_a_question_asked_twice_is_refused():
    with pytest.raises(InputError, match="09_made_up: Duplicate question"):
        canvas_quiz(made_up(times=2))

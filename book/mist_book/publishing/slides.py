"""A reveal.js deck from an executed notebook.

Each figure, table, equation, piece of source and exercise gets a slide, under its section's
heading and the sentence that leads up to it. All prose is in the speaker's notes.
`book/publish.md` lists the tags by which a cell asks for something else.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from mist.figures import MARK
from mist_book.publishing import slide_tables

_MARKDOWN = MarkdownIt(options_update={"highlight": lambda code, name, _: _colour(code, name)})
_MARKDOWN.enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=lambda tex, how: _math(tex, how["display_mode"]))
SLIDE_CHARACTERS = 700  # of running text on a slide
LEAD_CHARACTERS = 220  # of the sentences above a figure
MOST_LINES = 20  # of code on a slide


@dataclass
class Slide:
    """Its heading and notes are Markdown, and its body is HTML."""

    heading: str
    body: str
    notes: list[str] = field(default_factory=list)


def has_deck(page: str) -> bool:
    """Every chapter has one, but not the front page or the manual."""
    return page.startswith("notebooks/") and page != "notebooks/index"


def plot_scripts(html: str) -> tuple[str, ...]:
    """The scripts that draw a page's or a deck's plots. Plotly is 5 MB, so only those load it."""
    return ("plotly.min.js", "plots.js") if "mist-plot" in html else ()


def _math(tex: str, display: bool) -> str:
    return rf"\[{escape(tex)}\]" if display else rf"\({escape(tex)}\)"


def _colour(code: str, language: str) -> str:
    formatter = HtmlFormatter(nowrap=True, noclasses=True)
    return highlight(code, get_lexer_by_name(language or "text"), formatter)


def _code(source: str) -> list[str]:
    """Code in parts that fit a slide, cut at its blank lines wherever that is enough."""
    runs = rf".+(?:\n.+){{0,{MOST_LINES - 1}}}"
    first, *paragraphs = re.findall(runs, source.removeprefix(MARK).strip()) or [""]
    parts = [first]
    for paragraph in paragraphs:
        if len(f"{parts[-1]}\n\n{paragraph}".splitlines()) > MOST_LINES:
            parts.append(paragraph)
        else:
            parts[-1] += f"\n\n{paragraph}"
    return [_render(f"````python\n{part}\n````") for part in parts]


def _definitions(source: str) -> str:
    """What a student had to write, without the lines that check it and show its result."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return "\n\n".join(ast.get_source_segment(source, node) or "" for node in functions) or source


def _render(markdown: str) -> str:
    """HTML whose links lead from `slides/` to the book's pages."""
    html = re.sub(r'href="/', 'href="../', _MARKDOWN.render(markdown))
    html = re.sub(r'href="(\w+\.ipynb)', r'href="../notebooks/\1', html)
    return re.sub(r'href="(\.\./[\w/]+)\.(?:md|ipynb)', r'href="\1.html', html)


def _blocks(markdown: str) -> Iterator[str]:
    """The headings, paragraphs, lists, equations and code of a text, each whole."""
    lines = markdown.splitlines()
    for token in _MARKDOWN.parse(markdown):
        if token.level == 0 and token.map:
            yield "\n".join(lines[slice(*token.map)]).strip()


def _shown(cell: Any) -> Iterator[tuple[str, str]]:
    """What a cell puts on the page unfolded: pieces of "html", and blocks of "markdown"."""
    if {"hide-output", "remove-output"} & set(cell.metadata.get("tags", [])):
        return
    outputs = [output.get("data", {}) for output in cell.get("outputs", [])]
    for data in [{"text/markdown": cell.source}] if cell.cell_type == "markdown" else outputs:
        if "text/html" in data:
            yield "html", data["text/html"]
        else:
            yield from (("markdown", block) for block in _blocks(data.get("text/markdown", "")))


def _lead(paragraph: str) -> str:
    """The sentences that fit above a figure: the first ones, or the last if they end in a colon."""
    sentences = re.split(r"(?<=[.?!])(?<!al\.)\s+(?=[A-Z*`\[])", paragraph)
    while len(sentences) > 1 and len(" ".join(sentences)) > LEAD_CHARACTERS:
        sentences.pop(0 if paragraph.endswith(":") else -1)
    return f'<div class="lead">{_render(" ".join(sentences))}</div>'


def _html(cell: Any) -> list[str]:
    return [text if kind == "html" else _render(text) for kind, text in _shown(cell)]


class _Deck:
    """Collects slides. Prose waits until it is known whether a figure follows it."""

    def __init__(self) -> None:
        self.slides: list[Slide] = []
        self.heading, self.in_section = "", 0
        self.prose: list[str] = []
        self.lead = ""  # stands on the slides of the next list or cell that has any
        self.asking = False  # between an exercise's question and its solution
        self.asked_for_code = False

    def add(self, *bodies: str) -> None:
        for body in bodies:
            self.slides.append(Slide(self.heading, self.lead + body, self.prose))
            self.prose, self.in_section = [], self.in_section + 1

    def close_section(self) -> None:
        """What follows a section's last slide joins its notes. With no slide, the prose is shown."""
        prose, self.prose, self.lead = self.prose, [], ""
        if self.in_section:
            self.slides[-1].notes += prose
            prose = []
        while prose:
            page = [prose.pop(0)]
            while prose and len("".join([*page, prose[0]])) <= SLIDE_CHARACTERS:
                page.append(prose.pop(0))
            self.add(_render("\n\n".join(page)))
        self.in_section, self.asking = 0, False

    def read(self, block: str, written: bool) -> None:
        if block.startswith(("**Exercise", "$$")):
            self.lead = ""
        if block.startswith("#"):
            self.close_section()
            self.heading = block.lstrip("# ")
            if not self.slides:  # The chapter's question stands alone.
                self.add("")
        elif block.startswith("**Exercise"):
            self.add(_render(block))
            self.asking, self.asked_for_code = True, False
        elif self.asking:
            self.slides[-1].body += _render(block)
        elif block.startswith("$$") and self.prose:  # An equation needs the words before it.
            self.add(_render(f"{self.prose.pop()}\n\n{block}"))
        elif block.startswith("$$") and self.in_section:
            self.slides[-1].body += _render(block)
        elif block.startswith("```python"):
            self.add(*_code(block.removeprefix("```python").rstrip("`")))
            self.lead = ""
        elif block.startswith(("$$", "|", "- **", "1. ")):
            self.add(*slide_tables.parts(_render(block)))
            self.lead = ""
        else:
            self.prose.append(block)
            if written or block.endswith(":"):  # A computed sentence mostly looks back.
                self.lead = _lead(block)

    def show(self, cell: Any, with_source: bool) -> None:
        before = len(self.slides)
        if with_source and self.asking:
            self.slides[-1].body += "".join(_code(cell.source))
            self.asked_for_code = True
        elif with_source:
            self.add(*_code(cell.source))
        for kind, text in _shown(cell):
            if "mist-gap" in text and self.in_section:  # A missing run needs no slide of its own.
                continue
            if kind == "html":
                self.add(*slide_tables.parts(text))
            else:
                self.read(text, written=cell.cell_type == "markdown")
        if cell.cell_type == "code" and len(self.slides) > before:
            self.lead = ""

    def solve(self, cell: Any) -> None:
        """An answer appears under its question, or under its code. There a figure needs a slide."""
        answer = "".join(_html(cell))
        if self.asked_for_code:
            self.add(*_code(_definitions(cell.source)))
        if self.asked_for_code and "<figure" in answer:
            self.add(answer)
        else:
            self.slides[-1].body += f'<div class="fragment">{answer}</div>'
        self.asking = False

    def let_guess(self, cell: Any, key: str) -> None:
        """A table's rows become questions, above the `key`. All else waits for a key press."""
        self.lead = ""
        for html in _html(cell):
            if "<tbody" in html:
                self.add(*(question + key for question in slide_tables.questions(html)))
            else:
                self.add(f'<div class="fragment">{html}</div>')


def slides_of(notebook: Any) -> list[Slide]:
    """The slides of an executed notebook."""
    deck = _Deck()
    keys = [cell for cell in notebook.cells if "key" in cell.metadata.get("tags", [])]
    key = "".join(f'<div class="key">{html}</div>' for cell in keys for html in _html(cell))
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        folded = "hide-cell" in tags and "solution" not in tags
        if folded or tags & {"no-slide", "remove-cell", "key"}:
            continue
        if "solution" in tags:
            deck.solve(cell)
        elif "guess" in tags:
            deck.let_guess(cell, key)
        else:
            deck.show(cell, with_source=bool(tags & {"exercise", "slide"}))
    deck.close_section()
    return deck.slides


def write_deck(executed: Path, folder: Path) -> None:
    """Write `folder/NAME.html`, which takes its scripts from the book's `_static`."""
    slides = slides_of(nbformat.read(executed, 4))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    templates.filters |= {"markdown": _render, "inline": _MARKDOWN.renderInline}
    scripts = plot_scripts("".join(slide.body for slide in slides))
    html = templates.get_template("slides.html").render(
        slides=slides, name=executed.stem, scripts=scripts
    )
    folder.mkdir(exist_ok=True)
    (folder / f"{executed.stem}.html").write_text(html, encoding="utf-8")

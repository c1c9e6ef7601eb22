"""A reveal.js deck from an executed notebook.

Each figure, table, equation, piece of source and exercise gets a slide, under its section's
heading. The prose that leads up to a figure or a table becomes the speaker's notes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import nbformat
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

_TEMPLATE = Path(__file__).with_name("slides.html")
_MARKDOWN = MarkdownIt().enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=lambda tex, how: _math(tex, how["display_mode"]))
MOST_CHARACTERS = 700  # of running text on a slide


@dataclass
class Slide:
    """Its heading and notes are Markdown, and its body is HTML."""

    heading: str
    body: str
    notes: list[str] = field(default_factory=list)

    def html(self) -> str:
        """A section of the deck."""
        notes = _render("\n\n".join(self.notes))
        return (
            f"<section><h2>{_MARKDOWN.renderInline(self.heading)}</h2>{self.body}"
            f'<aside class="notes">{notes}</aside></section>'
        )


def has_deck(page: str) -> bool:
    """Every chapter has one, but not the front page or the manual."""
    return page.startswith("notebooks/") and page != "notebooks/index"


def plot_scripts(html: str) -> tuple[str, ...]:
    """The scripts that draw a page's or a deck's plots. Plotly is 5 MB, so only those load it."""
    return ("plotly.min.js", "plots.js") if "mist-plot" in html else ()


def _math(tex: str, display: bool) -> str:
    return rf"\[{escape(tex)}\]" if display else rf"\({escape(tex)}\)"


def _render(markdown: str) -> str:
    """HTML whose links lead from `slides/` to the book's pages."""
    html = re.sub(r'href="(\w+)\.ipynb', r'href="../notebooks/\1.html', _MARKDOWN.render(markdown))
    return re.sub(r'href="(\.\./\w+/\w+)\.(?:md|ipynb)', r'href="\1.html', html)


def _blocks(markdown: str) -> Iterator[str]:
    """The headings, paragraphs, lists, equations and code of a text, each whole."""
    lines = markdown.splitlines()
    for token in _MARKDOWN.parse(markdown):
        if token.level == 0 and token.map:
            yield "\n".join(lines[slice(*token.map)]).strip()


def _shown(cell: Any) -> Iterator[tuple[str, str]]:
    """What a cell puts on the page unfolded: pieces of "markdown" and of "html"."""
    if "hide-output" in cell.metadata.get("tags", []):
        return
    if cell.cell_type == "markdown":
        yield "markdown", cell.source
    for data in (output.get("data", {}) for output in cell.get("outputs", [])):
        if "text/html" in data:
            yield "html", data["text/html"]
        elif "text/markdown" in data:
            yield "markdown", data["text/markdown"]


class _Deck:
    """Collects slides. Prose waits until it is known whether a figure follows it."""

    def __init__(self) -> None:
        self.slides: list[Slide] = []
        self.heading, self.in_section = "", 0
        self.prose: list[str] = []

    def add(self, body: str) -> None:
        self.slides.append(Slide(self.heading, body, self.prose))
        self.prose, self.in_section = [], self.in_section + 1

    def close_section(self) -> None:
        """What follows a section's last slide joins its notes. With no slide, the prose is shown."""
        prose, self.prose = self.prose, []
        if self.in_section:
            self.slides[-1].notes += prose
            prose = []
        while prose:
            page = [prose.pop(0)]
            while prose and len("".join([*page, prose[0]])) <= MOST_CHARACTERS:
                page.append(prose.pop(0))
            self.add(_render("\n\n".join(page)))
        self.in_section = 0

    def read(self, block: str) -> None:
        if block.startswith("#"):
            self.close_section()
            self.heading = block.lstrip("# ")
            if not self.slides:  # The chapter's question stands alone.
                self.add("")
        elif block.startswith("$$") and self.prose:  # An equation needs the words before it.
            self.add(_render(f"{self.prose.pop()}\n\n{block}"))
        elif block.startswith("$$") and self.in_section:
            self.slides[-1].body += _render(block)
        elif block.startswith(("$$", "```python", "|", "- **", "1. ", "**Exercise")):
            self.add(_render(block))
        else:
            self.prose.append(block)


def slides_of(notebook: Any) -> list[Slide]:
    """The slides of an executed notebook. A solution appears on its exercise's slide, on a click."""
    deck = _Deck()
    for cell in notebook.cells:
        if "solution" in cell.metadata.get("tags", []):
            answer = "".join(
                text if kind == "html" else _render(text) for kind, text in _shown(cell)
            )
            deck.slides[-1].body += f'<div class="fragment">{answer}</div>'
            continue
        for kind, text in _shown(cell):
            if kind == "html":
                deck.add(text)
            else:
                for block in _blocks(text):
                    deck.read(block)
    deck.close_section()
    return deck.slides


def write_deck(executed: Path, folder: Path) -> None:
    """Write `folder/NAME.html`, which takes its scripts from the book's `_static`."""
    slides = slides_of(nbformat.read(executed, 4))
    sections = "\n".join(slide.html() for slide in slides)
    scripts = plot_scripts(sections)
    html = Template(_TEMPLATE.read_text("utf-8")).substitute(
        title=escape(slides[0].heading),
        name=executed.stem,
        slides=sections,
        scripts="".join(f'<script defer src="../_static/{name}"></script>' for name in scripts),
    )
    folder.mkdir(exist_ok=True)
    (folder / f"{executed.stem}.html").write_text(html, encoding="utf-8")

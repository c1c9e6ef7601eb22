"""A page's table, cut up for a projector."""

from collections.abc import Iterator
from math import ceil

from bs4 import BeautifulSoup

MOST_LINES = 12  # of a table's body on one slide
LINE = 100  # characters


def parts(html: str) -> Iterator[str]:
    """A long table in parts of about equal length, each with the headings and the caption."""
    page = BeautifulSoup(html, "html.parser")
    if page.tbody is None:
        yield html
        return
    rows = [row.extract() for row in page.tbody.select("tr")]
    lines = [ceil(len(row.get_text(" ", strip=True)) / LINE) for row in rows]
    share = sum(lines) / max(ceil(sum(lines) / MOST_LINES), 1)
    filled = 0
    for row, count in zip(rows, lines, strict=True):
        # A row with fewer cells lies under a name that spans several rows, and stays with it.
        if filled >= share and len(row.select("th, td")) == len(rows[0].select("th, td")):
            yield str(page)
            page.tbody.clear()
            filled = 0
        page.tbody.append(row)
        filled += count
    yield str(page)


def questions(html: str) -> Iterator[str]:
    """Each row alone: its first two cells, and on a key press the rest of it."""
    page = BeautifulSoup(html, "html.parser")
    titles = page.select("thead tr")[0].select("th, td")
    for row in page.select("tbody tr"):
        cells = [cell.decode_contents() for cell in row.select("th, td")]
        answers = "".join(
            f"<dt>{title.decode_contents()}</dt><dd>{cell}</dd>"
            for title, cell in zip(titles[2:], cells[2:], strict=True)
        )
        yield f'<p class="question">{" ".join(cells[:2])}</p><dl class="fragment">{answers}</dl>'

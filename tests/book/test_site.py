"""The built book in real Chromium, served under a sub-path, with every other host blocked."""

import os
import re
import shutil
import threading
from functools import cache, partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = ["index", *re.findall(r"file: (\S+)", (ROOT / "_toc.yml").read_text())]
CHAPTERS = [page for page in PAGES if page.startswith("notebooks/")]
LITTER = (
    r"\wWarning:|Traceback|\d+%\||it/s\]|/(home|root|work|Users|tmp)/"
    r"| at 0x|<Figure|np\.float|(?<!my )\bnan\b"  # A post in the sample speaks of "my nan".
)
OVERFLOWING = """() => [...document.querySelectorAll("article *")].filter(element => {
    for (let up = element.parentElement; up.tagName != "ARTICLE"; up = up.parentElement)
        if (getComputedStyle(up).overflowX != "visible") return false;
    return element.checkVisibility() && element.getBoundingClientRect().right > innerWidth + 1;
}).map(element => element.outerHTML.slice(0, 120))"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    assert (SITE / "index.html").exists(), "run: make book"
    folder = tmp_path_factory.mktemp("site")
    (folder / "some").mkdir()
    (folder / "some" / "path").symlink_to(SITE)

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/some/path/"
        server.shutdown()


@pytest.fixture(scope="module")
def context():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    assert program, "put chromium on the PATH, or name it in CHROMIUM"
    with sync_playwright() as driver:
        closed = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=program, args=[closed])
        yield browser.new_context(viewport={"width": 1280, "height": 900})


@pytest.fixture
def visit(context, address):
    """Opens a page. Afterwards no script has failed, and no request has failed or left the site."""
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    page.on("request", lambda r: r.url.startswith((address, "blob:")) or faults.append(r.url))

    def opened(name, query=""):
        page.goto(f"{address}{name}.html{query}")
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield opened
    assert faults == []
    page.close()


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.anchors = [], {""}
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.anchors.add(attrs.get("id"))
        self.links += [attrs[name] for name in ("href", "src") if attrs.get(name)]


def test_every_link_and_anchor_leads_somewhere():
    read, broken = cache(Links), []
    files = [path for path in SITE.rglob("*.html") if "_static" not in path.parts]
    assert len(files) >= len(PAGES) + len(CHAPTERS)
    for path in files:
        for link in (urlsplit(link) for link in read(path).links):
            if link.scheme:
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            there = target.is_file() and target.is_relative_to(SITE.resolve())
            if not there or (link.fragment and unquote(link.fragment) not in read(target).anchors):
                broken.append((path.name, link.geturl()))
    assert broken == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_clean_typeset_described_and_fits_a_phone(visit, name):
    page = visit(name)
    assert not re.search(LITTER, page.inner_text("article"))
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.locator("img:not([alt]), article img[alt='']").count() == 0
    expect(page.locator(".mist-plot:not(:has(.point))")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function(f"({OVERFLOWING})().length == 0", timeout=5000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_its_notebook_and_slides_that_fit(visit, name):
    notebook = SITE / "_sources" / f"{name}.ipynb"
    nbformat.validate(nbformat.read(notebook, 4))
    assert f'_sources/{name}.ipynb"' in (SITE / f"{name}.html").read_text("utf-8")
    assert str(ROOT) not in notebook.read_text("utf-8")
    page = visit(name.replace("notebooks", "slides"))
    page.wait_for_function("Reveal.isReady()")
    heights = page.evaluate(
        "Reveal.getSlides().map((slide, i) => (Reveal.slide(i), slide.scrollHeight))"
    )
    assert len(heights) > 4
    assert max(heights) <= 720


def test_equations_are_typeset_in_the_book_and_on_its_slides(visit):
    for name in ("notebooks/objectives", "slides/objectives"):
        assert visit(name).locator("mjx-container[display] mjx-mfrac").count() >= 2


def test_the_reference_spells_fitted_attributes_with_their_underscore(visit):
    names = visit("book/api").locator(".field-list strong").all_inner_texts()
    assert {"labels_", "n_clusters_"} <= set(names)


def test_search_finds_jensen(visit):
    results = visit("search", "?q=Jensen").locator("#search-results")
    expect(results).to_contain_text("Search finished")
    expect(results.locator("li a[href*='notebooks/objectives.html']").first).to_be_visible()


def places(plot):
    return plot.locator(".scatterlayer .point").evaluate_all(
        "points => points.map(point => point.getAttribute('transform'))"
    )


def test_the_slider_moves_the_map(visit):
    plot = visit("notebooks/explore").locator(".mist-plot").first
    expect(plot.locator(".gtitle")).to_contain_text("Step 0:")
    before, rail = places(plot), plot.locator(".slider-rail-touch-rect")
    rail.click(position={"x": rail.bounding_box()["width"] - 5, "y": 10}, force=True)
    expect(plot.locator(".gtitle")).to_contain_text(re.compile(r"Step [1-9]"))
    assert len(before) == 2472
    assert sum(a != b for a, b in zip(before, places(plot), strict=True)) > 2400


def test_a_button_switches_the_scores_to_nmi(visit):
    plot = visit("notebooks/explore").locator(".mist-plot").last
    expect(plot.locator(".xtitle")).to_have_text("ACC (%)")
    before = places(plot)
    plot.locator(".updatemenu-button", has_text="NMI").click()
    expect(plot.locator(".xtitle")).to_have_text("NMI (%)")
    assert places(plot) != before


def test_pointing_at_the_sample_shows_a_text_under_its_topic(visit, sample):
    plot = visit("notebooks/short_texts").locator(".mist-plot")
    plot.locator(".scatterlayer .point").first.hover(force=True)
    expect(plot.locator(".hovertext")).to_be_visible()
    topic, *lines = plot.locator(".hovertext .line").all_text_contents()
    assert sample.labels[sample.texts.index(" ".join(lines))] == topic

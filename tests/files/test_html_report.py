import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from mist.files import TextFile, projection, render_report, report, write_report

SCRIPT = "</script><script>window.ran = 1</script> {{cards}}"
IMAGE = "<!--<script><img src=x onerror='window.ran = 1'>"
TEXTS = [SCRIPT, IMAGE, "Café is shut", "Café is shut", "cafe opens late", "", "bus is late"]
CLUSTERS = np.array([0, 0, 1, 1, 1, -1, 0])


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report. Afterwards: nothing was fetched, and no script failed or was injected."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    path = tmp_path / "report.html"

    def opened():
        data = TextFile(tmp_path / "a&lt;b.csv", {"text": TEXTS}, "text", TEXTS)
        summary = pd.DataFrame({"keywords": [["<b>x"], ["cafe"]], "examples": [TEXTS[:2], []]})
        vectors = np.random.default_rng(0).normal(size=(len(TEXTS), 4))
        write_report(render_report(data, CLUSTERS, vectors, summary), path)
        page.goto(path.as_uri())
        return page

    yield opened
    assert (requests, errors, page.evaluate("window.ran")) == ([path.as_uri()], [], None)
    page.close()


def test_hover_search_and_markup_as_text(show):
    page = show()
    assert page.inner_text("h1") == "Clusters of a&lt;b.csv"
    assert "7 rows in 2 clusters. Blank, and in no cluster: 1 row." in page.inner_text("body")
    assert page.locator("article li").all_inner_texts() == [SCRIPT, IMAGE]
    assert page.locator(".words").all_inner_texts() == ["<b>x", "cafe"]

    hovered = {}
    for x, y in page.evaluate("spots"):
        page.hover("#map", position={"x": x, "y": y})
        hovered[page.inner_text("#tip div")] = page.inner_text("#tip small")
    assert set(hovered) == set(TEXTS) - {""}
    assert hovered["Café is shut"] == "Cluster 1: cafe · 2 rows"

    found, drawn = page.locator("#found span:last-child"), "map.toDataURL()"
    before = page.evaluate(drawn)
    page.fill("#search", "CAFE")
    assert sorted(found.all_inner_texts()) == ["Café is shut (×2)", "cafe opens late"]
    assert page.evaluate(drawn) != before
    page.fill("#search", "<script>")
    assert sorted(found.all_inner_texts()) == sorted([SCRIPT, IMAGE])
    page.fill("#search", "late")
    page.click("article[data-cluster='0'] button")
    assert found.all_inner_texts() == ["bus is late"]


def test_a_sampled_map_says_so_and_the_search_still_covers_all(show, monkeypatch):
    monkeypatch.setattr(report, "MOST_ON_MAP", 2)
    page = show()
    assert "a random 2 of the 5 distinct texts" in page.inner_text("body")
    assert page.evaluate("spots.map((_, i) => clusters[i])") == [0, 1]
    page.fill("#search", "s")
    assert page.inner_text("#status") == "5 distinct texts"


def test_the_map_keeps_groups_apart_beyond_its_landmarks(monkeypatch):
    monkeypatch.setattr(projection, "_LANDMARKS", 60)
    groups = np.repeat([0, 1, 2], 100)
    vectors = 10 * np.eye(8)[groups] + np.random.default_rng(0).normal(size=(300, 8))
    assert silhouette_score(projection.project(vectors, groups), groups) > 0.7


@pytest.mark.parametrize("size", [1, 2, 5, 21])
@pytest.mark.parametrize("distinct", [1, 2])
def test_identical_vectors_still_get_a_place(size, distinct):
    # Their mean is not exact in float32, so centring leaves equal vectors that are not zero.
    groups = np.arange(size) % distinct
    vectors = np.random.default_rng(0).normal(size=(2, 384)).astype(np.float32)[groups]
    collapsed = np.zeros((size, 2))
    for points in (projection.project(vectors, groups), projection.flatten(vectors, collapsed)):
        assert points.shape == (size, 2) and ((points >= 0) & (points <= 1)).all()


def test_a_map_starts_from_the_one_before():
    vectors = np.random.default_rng(0).normal(size=(12, 8))
    first, again = projection.flatten(vectors), projection.flatten(vectors)
    assert (first == again).all() and (projection.flatten(vectors, first) != first).any()

import json
import re

from mist.figures import page
from mist_book.figures import explore

HOSTILE = '</script><a href="https://example.org">free</a> & $x$'


def test_a_text_in_a_plot_is_neither_markup_nor_the_end_of_its_script(monkeypatch):
    monkeypatch.setenv("MIST_BOOK", "1")
    monkeypatch.setattr(page, "display", lambda kinds, raw: shown.append(kinds["text/html"]))
    shown, figure = [], explore.blank(300)
    figure.add_scatter(name=explore.as_label("<i>a"), text=[explore.as_label(HOSTILE)])
    explore.show_plot(figure.update_layout(title="</script>"), "c", "alt")
    [data] = re.findall(r"<script[^>]*>(.*?)</script>", shown[0])
    trace = json.loads(data)["data"][0]
    assert trace["name"] == "&lt;i&gt;a"
    assert set(re.findall("<.*?>", trace["text"][0])) == {"<br>"}

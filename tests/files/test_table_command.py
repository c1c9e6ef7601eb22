import re
import warnings
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import mist
from mist.cli import main
from mist.errors import InputError
from mist.files import Table
from mist.files.table_cells import kind_of, to_frame
from mist.files.table_report import render_table_report
from mist.files.tables import fit_table, predict_table

AISLES = [["apple", "pear", "plum"], ["hammer", "drill", "saw"], ["shirt", "coat", "sock"]]
VECTORS = {
    word: np.eye(3)[aisle] + place / 20
    for aisle, words in enumerate(AISLES)
    for place, word in enumerate(words)
}
SHOP = pd.DataFrame(
    [
        (word, 10 * aisle + place + 0.5, "yes" if aisle == 0 else "no", f"aisle {aisle}")
        for aisle, words in enumerate(AISLES)
        for place, word in enumerate(words * 2)
    ],
    columns=["product", "price", "fresh", "aisle"],
).rename_axis("row")


@pytest.fixture
def table(tmp_path, monkeypatch, capsys):
    """`table(options)` runs the command on the shop, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    SHOP.to_csv("shop.csv")
    Path("words.txt").write_text(
        "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in VECTORS.items())
    )

    def run(options):
        usual = "table shop.csv -o out.csv --word-vectors words.txt --label-column aisle"
        return main(f"{usual} {options}".split()), *capsys.readouterr()

    return run


def test_finds_the_aisles_and_keeps_the_rows(table):
    status, out, err = table("--save model")
    written = pd.read_csv("out.csv", index_col="row")
    assert status == 0 and written.drop(columns="cluster").equals(SHOP)
    assert adjusted_rand_score(SHOP["aisle"], written["cluster"]) == 1
    assert "Left out 'row'" in err and "variance" not in err
    assert "fresh: 100% 'yes' (overall 33%)" in out and "price: mean 23 (overall 13)" in out
    assert "ACC 100.0" in out and "one-hot k-means" in out
    model = mist.load("model")
    assert model.kinds_ == {"product": "word", "price": "number", "fresh": "code"}
    assert list(model.predict(SHOP)) == list(written["cluster"])


def test_a_heavy_column_decides_and_is_named(table):
    _, _, err = table("-k 2 --tsne 0 --weight Fresh=100")
    assert adjusted_rand_score(SHOP["fresh"], pd.read_csv("out.csv")["cluster"]) == 1
    assert re.search(r"Column 'fresh' holds 9\d% of the variance", err)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ignore prise", "Did you mean 'price'"),
        ("--ignore product --ignore price --ignore fresh", "no column to cluster by"),
        ("--kind product=number", "'apple' in row 1"),
        ("--kind product=text", "word, code, number"),
        ("--weight price=-1", "weight of column 'price'"),
        ("--weight price=nan", "weight of column 'price'"),
        ("--weight price", "write the column"),
        ("--weight aisle=2", "'aisle' is left out"),
        ("-k 19", "fewer clusters"),
        ("--seed -1", "seed"),
        ("-o shop.csv", "overwrite the input"),
        ("--save .", "inside"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(table, options, message):
    status, _, err = table(options)
    assert status and message in err
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("cat|dog|sea horse", "word"),
        ("male|female|male", "code"),
        ("Yes|no|YES|", "code"),
        ("x|b|x|f", "code"),
        ("0|1|1", "code"),
        ("01234|01234|20500", "code"),
        ("2|3|5more|2", "code"),
        ("1,5|2|NA", "number"),
        ("$1,200.50|$3", "number"),
        ("A17|B22|C31", None),
        ("2024-01-31|2024-02-01|2024-02-01", None),
        ("|".join(map(str, range(1, 20))), None),
        ("5 Jan 2024|March 3, 2024|05-Jan-24", None),
        ("０．４５|2", "number"),
        ("same|same", None),
        ("|", None),
    ],
)
def test_kinds(cells, kind):
    assert kind_of("x", cells.split("|"))[0] == kind


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_numbers_are_read_as_each_country_writes_them(cents, marks):
    cells = [f"{cent / 100:,.2f} €".translate(str.maketrans(",.", marks)) for cent in cents]
    frame = to_frame({"x": [*cells, "n/a", 1.234]}, {"x": "number"})
    np.testing.assert_array_equal(frame["x"], [*np.divide(cents, 100), np.nan, 1.234])


def test_an_ambiguous_number_warns_unless_the_file_or_the_user_settles_it():
    kinds = {"x": "number", "y": "number"}
    with pytest.warns(UserWarning, match="'1,234' is read as 1234.*--decimal ,"):
        assert to_frame({"x": ["1,234"], "y": ["2"]}, kinds)["x"][0] == 1234
    with warnings.catch_warnings(action="error"):
        assert to_frame({"x": ["1,234"], "y": ["2,5"]}, kinds)["x"][0] == 1.234
        assert to_frame({"x": ["1,234"], "y": ["2"]}, kinds, ",")["x"][0] == 1.234


def test_a_row_of_totals_is_pointed_out():
    with pytest.warns(UserWarning, match="looks like a total"):
        fit_table(Table(Path("t.csv"), {"x": ["1.5", "2", "3", "6.5"]}), 2, tsne_dims=0)


def test_mist_predict_opens_the_saved_model_and_needs_no_vectors_for_known_words(table, capsys):
    table("--save model --tsne 0")
    Path("words.txt").unlink()
    new = SHOP[::-1].assign(fresh=SHOP["fresh"] == "yes")[["fresh", "price", "product"]]
    new.to_csv("new.csv", sep=";", decimal=",")
    predict = ["predict", "model", "new.csv", "-o", "again.csv"]
    assert main([*predict, "--report", "r.html"]) == 0
    assert (
        list(pd.read_csv("again.csv")["cluster"]) == list(pd.read_csv("out.csv")["cluster"])[::-1]
    )
    assert "warning" not in capsys.readouterr().err
    new.drop(columns="price").to_csv("new.csv")
    assert main(predict) == 1 and "no column 'price'" in capsys.readouterr().err


def tags_and_text(page):
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(page)
    return tags, "".join(texts)


def test_a_users_text_stays_text_in_the_report():
    evil = "</title><img src=x>"
    data = Table(Path("<script>.csv"), {evil: [evil, "b"] * 3, "n": list("191919")})
    fitted = fit_table(data, 2, tsne_dims=0)
    for found in (fitted, predict_table(data, fitted.model)):
        tags, text = tags_and_text(render_table_report(found))
        assert not tags & {"img", "script"}
        assert f"{evil}: 100% '{evil}'" in text


CELLS = st.sampled_from(["apple", "saw", "sock", "qzx", "", None, "1", "2,5", 7, True, "1e999"])


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=7), st.sampled_from(["auto", 2]))
def test_any_table_ends_in_clusters_that_predict_repeats_or_an_input_error(rows, k):
    data = Table(Path("t.csv"), {"a": [row[0] for row in rows], "b": [row[1] for row in rows]})
    try:
        found = fit_table(data, k, vectors=VECTORS, tsne_dims=0)
    except InputError:
        return
    assert list(predict_table(data, found.model).clusters) == list(found.clusters)
    assert found.traits(3)["size"].sum() == len(rows)

import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mist.categorical import find_glove, glove, read_glove
from mist.errors import InputError

TEXT = "the 0.5 -1.0 2.0\ncafé 1.5 0.25 -3e-2\n. . . 7.0 8.0 9.0\ncat 1.0 2.0 3.0\n"
EXPECTED = {"the": [0.5, -1, 2], "café": [1.5, 0.25, -0.03], ". . .": [7, 8, 9], "cat": [1, 2, 3]}


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def stanford(compression=zipfile.ZIP_DEFLATED):
    members = {f"glove.6B.{size}d.txt": "cat" + f" {size}.5" * size + "\n" for size in glove.SIZES}
    return zipped(members, compression)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "vectors"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def served(server, monkeypatch):
    monkeypatch.delenv("MIST_DATA", raising=False)
    monkeypatch.setattr(glove, "URL", f"{server.url}/glove.6B.zip")
    return server


FORMS = {
    "text": TEXT,
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped({"anything.txt": TEXT}),
    "word2vec header and trailing spaces": "4 3\n" + TEXT.replace("\n", " \n"),
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "blank lines and no final newline": "\n" + TEXT.replace("\n", "\n\n").strip(),
    "tabs": TEXT.replace(" ", "\t"),
    "decomposed accent": TEXT.replace("é", "e\u0301"),
    "repeated word": TEXT + "the 9.0 9.0 9.0\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(saved, form):
    vectors = read_glove(saved(FORMS[form]))
    assert list(vectors) == list(EXPECTED)
    np.testing.assert_allclose(list(vectors.values()), list(EXPECTED.values()), rtol=1e-6)


def test_keeps_only_the_words_asked_for_in_the_files_order(saved):
    assert list(read_glove(saved(TEXT), ["cat", "absent", "the"])) == ["the", "cat"]
    assert list(read_glove(saved(TEXT), ["cat", "the"], limit=3)) == ["the"]


def test_memory_does_not_grow_with_the_file(saved):
    path = saved("".join(f"w{i}" + " 0.123456" * 50 + "\n" for i in range(5000)))
    tracemalloc.start()
    vectors = read_glove(path, ["w4999"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(vectors) == ["w4999"]
    assert peak < path.stat().st_size / 10


@given(
    st.dictionaries(
        st.lists(st.text("aé猫,-7\u00a0\u2028", min_size=1), min_size=1, max_size=3).map(" ".join),
        st.lists(
            st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=2, max_size=2
        ),
        min_size=1,
    )
)
def test_what_is_written_is_read_back(tmp_path_factory, vectors):
    path = tmp_path_factory.mktemp("glove") / "vectors.txt"
    lines = [f"{len(vectors)} 2", *(f"{word} {a!r} {b!r}" for word, (a, b) in vectors.items())]
    path.write_text("\n".join(lines), encoding="utf-8")
    assert {word: vector.tolist() for word, vector in read_glove(path).items()} == vectors


LONG = "".join(f"w{i} {i}.5 {i * i}.25\n" for i in range(3000)).encode()
BROKEN = {
    "cut inside a line": (TEXT[:-5], "line 4 is cut short"),
    "cut after a sign": (TEXT + "dog 1.0 2.0 -", "line 5 is cut short"),
    "cut, with spaces in the token": (TEXT + "new york 1.0 2.0", "line 5 is cut short"),
    "fewer words than the header says": ("9 3\n" + TEXT, "cut short at line 5.*9 words"),
    "cut gzip": (gzip.compress(LONG)[:-4000], r"cut short or damaged at line \d{4}"),
    "cut zip": (stanford()[:-30], "cut short"),
    "a longer line": (TEXT + "dog 1.0 2.0 3.0 4.0\n", "line 5 has more than the 3 numbers"),
    "not a number": (TEXT + "dog 1.0 nan 3.0\n", "line 5 .* not a finite number"),
    "latin-1": (TEXT.encode("latin-1"), "line 2 is not UTF-8"),
    "utf-16": (TEXT.encode("utf-16"), "UTF-16"),
    "a web page": ("<html>\n<body>Not found</body>", "line 1 is not a word followed by numbers"),
    "empty": ("", "no vectors"),
    "a zip without this size": (zipped({"a.25d.txt": TEXT, "a.100d.txt": TEXT}), "a.25d.txt"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file_is_refused_with_its_line(saved, case):
    content, message = BROKEN[case]
    with pytest.raises(InputError, match=message):
        read_glove(saved(content))


def test_a_cut_is_noticed_even_if_the_words_wanted_came_before_it(saved):
    with pytest.raises(InputError, match="line 4"):
        read_glove(saved(TEXT[:-5]), ["the"])


def test_mistaken_arguments(tmp_path, saved):
    with pytest.raises(InputError, match="Cannot read"):
        read_glove(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"\['cat'\]"):
        read_glove(saved(TEXT), "cat")
    with pytest.raises(InputError, match="50, 100, 200 or 300"):
        find_glove(64)


def test_one_download_serves_all_four_sizes(served):
    served.files["/glove.6B.zip"] = stanford()
    for size in glove.SIZES:
        vector = read_glove(find_glove(size), ["cat"], glove_dim=size)["cat"]
        assert vector.tolist() == [size + 0.5] * size
    assert served.requests == ["/glove.6B.zip"]


@pytest.mark.parametrize(
    ("body", "cut", "message"),
    [
        (None, False, "answered 404"),
        (stanford(), True, "cut short"),
        (b"<html>Sign in to the wifi</html>", False, "not a sound zip"),
        (zipped({"readme.txt": "moved"}), False, "not a sound zip"),
        (stanford(zipfile.ZIP_STORED).replace(b"300.5", b"300.6", 1), False, "not a sound zip"),
    ],
    ids=["missing", "cut", "portal", "other zip", "one wrong digit"],
)
def test_a_failed_download_leaves_nothing_and_can_be_retried(served, body, cut, message):
    served.files.update({"/glove.6B.zip": body} if body else {})
    served.cut.update(["/glove.6B.zip"] if cut else [])
    with pytest.raises(InputError, match=f"{message}.*MIST_DATA"):
        find_glove()
    served.files["/glove.6B.zip"] = stanford()
    served.cut.clear()
    path = find_glove()
    assert path.read_bytes() == served.files["/glove.6B.zip"]
    assert [file for file in path.parent.iterdir() if file.suffix != ".lock"] == [path]


def test_a_data_folder_is_used_first_and_a_whole_copy_before_a_trimmed_one(
    served, tmp_path, monkeypatch
):
    monkeypatch.setenv("MIST_DATA", str(tmp_path))
    (tmp_path / "glove").mkdir()
    for name in ("glove.6B.50d.top20k.txt.gz", "glove.6B.zip"):
        (tmp_path / "glove" / name).touch()
        assert find_glove(50).name == name
    assert served.requests == []

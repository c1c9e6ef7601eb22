import pytest

from mist.categorical import lookup
from mist.categorical.lookup import Match, match, vectors_for

WORDS = [
    "sea",
    "new",
    "zealand",
    "hong-kong",
    "hong",
    "kong",
    "Paris",
    "paris",
    "sao",
    "tome",
    "snake",
    "islands",
    "seas",
    "nake",
]
RANKS = {word: rank for rank, word in enumerate(WORDS)}
CASES = {
    "sea": Match("as written", ("sea",)),
    "Paris": Match("as written", ("Paris",)),
    "PARIS": Match("folded", ("paris",)),
    "Hong-Kong": Match("folded", ("hong-kong",)),
    "Tomé": Match("folded", ("tome",)),
    "New-Zealand": Match("split", ("new", "zealand")),
    "new_zealand": Match("split", ("new", "zealand")),
    "São Tomé": Match("split", ("sao", "tome")),
    "seasnake": Match("split", ("sea", "snake")),  # and not the rarer "seas" + "nake"
    "Comorro-Islands": Match("partly known", ("islands",)),
    "Parguay": Match("no vector"),
    "?": Match("no vector"),
}


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("".join(f"{word} {rank}.0 1.0\n" for word, rank in RANKS.items()))
    return file


@pytest.mark.parametrize("value", CASES)
def test_matches(value):
    assert match(value, RANKS) == CASES[value]


@pytest.mark.parametrize("value", CASES)
def test_the_words_read_for_a_value_serve_as_well_as_the_whole_file(path, value):
    read = vectors_for([value], path)
    assert len(read) <= 4
    assert match(value, {word: rank for rank, word in enumerate(read)}) == CASES[value]


def test_the_papers_rule_only_folds_case():
    found = {value for value in CASES if match(value, RANKS, repair=False).words}
    assert found == {"sea", "Paris", "PARIS", "Hong-Kong"}


def test_a_rare_word_is_found_whole_but_is_no_half_of_a_compound(path, monkeypatch):
    monkeypatch.setattr(lookup, "COMMON", 5)
    assert list(vectors_for(["seasnake", "islands"], path)) == ["sea", "islands"]
    assert match("seasnake", RANKS) == Match("no vector")

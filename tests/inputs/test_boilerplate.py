import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mist.inputs import boilerplate

BANNER = "WARNING: this message came from outside the council. Think before you open what it holds."
FOOTER = "Sent from my phone, so please forgive the short reply and any slips"
CHINESE = "此邮件来自公司外部，请勿点击链接或打开附件。"


@pytest.mark.parametrize("banner", [BANNER, CHINESE])
def test_a_banner_and_a_footer_go_and_every_other_word_stays(sample, banner):
    texts = [" ".join(text.split()) for text in sample.texts]
    mailed = [f"{banner} {text}" if i % 2 else text for i, text in enumerate(texts)]
    mailed = [f"{text} {FOOTER}" if i % 7 == 0 else text for i, text in enumerate(mailed)]
    assert boilerplate.find(mailed) == [banner, FOOTER]
    assert boilerplate.strip(mailed, [banner, FOOTER]) == texts


def test_it_warns_and_drops_only_when_asked(sample):
    mailed = [f"{BANNER} {text}" for text in sample.texts[:10]] + sample.texts[10:40]
    with pytest.warns(UserWarning, match="10 of 40 .*'WARNING: this.*--drop-boilerplate"):
        assert boilerplate.check(mailed, drop=False) == []
    with pytest.warns(UserWarning, match="are left out"):
        assert boilerplate.check(mailed, drop=True) == [BANNER]
    with warnings.catch_warnings(action="error"):
        assert boilerplate.check(sample.texts, drop=True) == []


def test_line_breaks_do_not_hide_a_passage_and_a_text_is_never_emptied():
    wrapped = BANNER.replace(". ", ".\r\n")
    assert boilerplate.strip([f"Hello. {wrapped}\nMy bin", BANNER], [BANNER]) == [
        "Hello. My bin",
        BANNER,
    ]


@given(st.lists(st.text("ab .*(中\n", min_size=1, max_size=8), min_size=5, max_size=12))
def test_a_passage_between_any_texts_is_found_whole(ends):
    texts = [f"{end} {i} {BANNER} {i} {end}" for i, end in enumerate(ends)]
    assert boilerplate.find(texts) == [BANNER]

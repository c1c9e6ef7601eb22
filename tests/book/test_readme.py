from chapters import ROOT

from mist.experiments.results import collect
from mist_book.figures.scores import mean_of
from mist_book.publishing.readme import front_page

README = (ROOT / "README.md").read_text("utf-8")


def test_the_readme_says_what_the_front_page_computes(committed):
    assert README.count("<!-- make readme") == 2
    assert front_page(ROOT)[0] == README, "run: make readme"


def test_the_readmes_other_figures_are_the_records(committed):
    results = collect("recipe")
    for variant in ("k-means", "BERTopic", "auto"):
        acc, nmi = (mean_of(results, variant, metric) for metric in ("acc", "nmi"))
        assert f"| {acc:.1f} | {nmi:.1f} |" in README.replace("**", "")
    means = collect("main", train=False).table.groupby(["method", "dataset"]).acc.mean()
    worse = means["mist"].index[means["mist"] < means["kmeans"]]
    assert set(worse) == {"searchsnippets", "biomedical"}  # as its limits say

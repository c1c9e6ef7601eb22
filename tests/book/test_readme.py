from pathlib import Path

from mist.experiments.published import published
from mist.experiments.results import collect
from mist.experiments.texts import recipes
from mist.figures.beyond import mean_of

README = (Path(__file__).parents[2] / "README.md").read_text("utf-8").replace("**", "")


def test_the_readmes_figures_are_the_records(committed):
    results = recipes.collect()
    for variant in ("k-means", "BERTopic", "auto"):
        acc, nmi = (mean_of(results, variant, metric) for metric in ("acc", "nmi"))
        assert f"| {acc:.1f} | {nmi:.1f} |" in README
    assert f"| {published(1).MIST.mean():.1f} | {published(1, 'nmi').MIST.mean():.1f} |" in README
    main = collect("main", train=False).table
    for method in ("sccl-multi", "mist"):
        acc, nmi = main[main.method == method][["acc", "nmi"]].mean()
        assert f"laptop profile, five seeds | {acc:.1f} | {nmi:.1f} |" in README
    tweet = main[main.dataset == "tweet"].groupby("method").acc.mean()
    assert f"from {tweet['kmeans']:.1f}\nuntrained to {tweet['mist']:.1f}" in README

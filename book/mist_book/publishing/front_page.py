"""The front page's answer, picture and remarks. `make readme` copies them into the README.

Each number here also stands, in the same form, where its link leads.
"""

from functools import cached_property
from typing import NamedTuple

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from mist.datasets import BENCHMARKS
from mist.experiments.effects import CONTRADICTED, INCONCLUSIVE, SUPPORTED
from mist.experiments.published import mist_in_table_3, published
from mist.experiments.results import collect
from mist.experiments.rounding import fixed
from mist.figures.theme import COLOURS, PUBLISHED, canvas
from mist_book.claims import ENOUGH_SEEDS, MIST, NOT_RUN, judge_context, judge_mist
from mist_book.comparisons import Comparison, compare
from mist_book.texts import evidence as texts
from mist_book.texts import full_size, held_out, no_training

FULL_SIZE = "/notebooks/main_results.ipynb#the-full-size-runs"
HELD_OUT = "/notebooks/held_out.ipynb#mist-groups"
NO_TRAINING = "/notebooks/why_gain.ipynb#the-answer"
RECIPE_HELD_OUT = "/notebooks/held_out.ipynb#the-recipe"
HEADINGS = ("Percent in the right group", "Published", "Rerun", "Lead over datasets", "Verdict")
ON_INTERVALS = (
    "**Will it hold on other data?** A verdict on the paper's sets allows for the luck of the seeds, "
    "and speaks of those sets alone. The *lead over datasets* is a 95% interval for the mean lead on "
    "others like them. It counts the three GoogleNews sets as one, and the held-out row is judged by it."
)


class Row(NamedTuple):
    """A row of the front page's table."""

    claim: str
    published: str
    rerun: str
    interval: str  # of the lead, over datasets
    verdict: str


class FrontPage:
    """What the records say. The `profile` stands in where the paper's size has too few runs."""

    def __init__(self, profile: str = "laptop") -> None:
        self.profile = profile
        self.full = full_size.cells()
        self.runs = held_out.book_runs()
        self.acc = held_out.means(self.runs)
        self.unseen = self._gain(held_out.MIST_HELD_OUT)

    def _gain(self, group: held_out.Group) -> Comparison:
        """The small MIST against the untrained encoder, on this group's datasets."""
        return compare(self.acc["mist"], self.acc["kmeans"], group.datasets)

    @cached_property
    def claims(self) -> pd.DataFrame:
        """The verdicts on MIST's main results, and on the second paper."""
        of_table_1 = tuple(claim for claim in MIST if claim.chapter == "main_results")
        return pd.concat([judge_mist(self.profile, of_table_1), judge_context()])

    def answer(self) -> str:
        """A paragraph for each paper, and the table of verdicts."""
        rival_claim, rival = self._strongest_rival
        rows = [
            self._full_size_row(),
            self._texts_row("MIST beats no training (8 sets)", "a1", "kmeans"),
            self._held_out_row(),
            self._texts_row(f"MIST beats its rival {texts.titles()[rival]}", rival_claim, rival),
            self._table_row("Word meanings beat k-means on flags", "2"),
            self._table_row("… and on animals", "1"),
        ]
        lines = [
            "**MIST** (2024) trains a language model to group short texts by topic. "
            f"{self._main_result()}. With a small model, {self.training()}.",
            "",
            "**Context-Aware Clustering** (2017) groups a table's rows by what their words mean. "
            f"Rerun in full, it {self._on_table('2', 'flags')}, and {self._on_table('1', 'animals')}.",
            "",
            *markdown_table(HEADINGS, rows),
        ]
        return "\n".join(lines)

    def _is_reproduced(self) -> bool:
        """Whether Table 1's row for MIST has been rerun whole, with enough seeds."""
        return len(self.full) == len(BENCHMARKS) and self.full.seeds.min() >= ENOUGH_SEEDS

    def _gap_to_table_1(self) -> str:
        return full_size.gap(self.full.acc, self.full.acc_table_1)

    def _main_result(self) -> str:
        if self._is_reproduced():
            gap = f"[**{self._gap_to_table_1()}**]({FULL_SIZE})"
            return f"Rerun at the paper's size, its main result is {gap} than published"
        return (
            "Its main result is **not yet reproduced at the paper's size**, where we have run "
            f"[{len(self.full)} of its {len(BENCHMARKS)} test sets]({FULL_SIZE})"
        )

    def training(self) -> str:
        """What training does. Only sets that it was not tuned on can show that it helps."""
        if not self.unseen.sets:
            return "we have yet to test its training on held-out sets"
        readings = {
            SUPPORTED: "helps",
            CONTRADICTED: "does harm",
            INCONCLUSIVE: "shows no sure gain",
        }
        return f"its training **{readings[self.unseen.lead.verdict]}** on held-out sets"

    def _on_table(self, key: str, name: str) -> str:
        claim = self.claims.loc[key]
        readings = {SUPPORTED: "**beats**", CONTRADICTED: "**loses to**"}
        if claim.caveat:
            return f"has **mixed** results against plain k-means on {name}"
        return f"{readings.get(claim.verdict, 'may or may not beat')} plain k-means on {name}"

    def _full_size_row(self) -> Row:
        full = self.full
        if full.empty:
            return Row("MIST at the paper's size", "–", "–", "–", f"[{NOT_RUN}]({FULL_SIZE})")
        where = BENCHMARKS[full.index[0]] if len(full) == 1 else f"{len(full)} sets"
        figures = dict.fromkeys([fixed(full.acc_table_1.mean()), fixed(full.acc_table_3.mean())])
        outcome = self._gap_to_table_1() if self._is_reproduced() else INCONCLUSIVE
        verdict = f"[{outcome}]({FULL_SIZE}): {_scale('paper', full.seeds.min())}"
        return Row(f"MIST on {where}", " or ".join(figures), fixed(full.acc.mean()), "–", verdict)

    @cached_property
    def _strongest_rival(self) -> tuple[str, str]:
        """The claim that holds the form of SCCL with the highest mean ACC, and that form's key."""
        scores = {}
        for key in ("a2", "a3"):
            claim = self.claims.loc[key]
            rival = claim.test.strongest_rival(claim.evidence)
            scores[key, rival] = claim.test.against(rival, claim.evidence).theirs
        return pd.Series(scores).fillna(0).idxmax()

    def _texts_row(self, statement: str, key: str, rival: str) -> Row:
        claim = self.claims.loc[key]
        in_paper = texts.theirs()
        theirs = claim.test.against(claim.test.strongest_rival(in_paper), in_paper)
        if claim.verdict == NOT_RUN:
            return Row(statement, theirs.scores, "–", "–", self._verdict(key))
        ours = claim.test.against(rival, claim.evidence)
        return Row(statement, theirs.scores, ours.scores, ours.lead.interval, self._verdict(key))

    def _held_out_row(self) -> Row:
        found = self.unseen
        if not found.sets:
            return Row("… and on held-out sets", "no score", "–", "–", f"[{NOT_RUN}]({HELD_OUT})")
        statement = f"… and on {found.sets} held-out {'set' if found.sets == 1 else 'sets'}"
        seeds = held_out.seeds(self.runs, "mist", held_out.MIST_HELD_OUT)
        verdict = f"[{found.lead.verdict}]({HELD_OUT}): {_scale('laptop', seeds)}"
        return Row(statement, "no score", found.scores, found.lead.interval, verdict)

    def _table_row(self, statement: str, key: str) -> Row:
        claim = self.claims.loc[key]
        found = claim.test.against(claim.test.rivals[0], claim.evidence)
        verdict = self._verdict(key)
        if claim.caveat:
            tally = f"wins {found.ahead} of {found.sets} tests"
            verdict = f"[{claim.verdict}]({_link(key)}) on average; {tally}"
        return Row(statement, "no score", found.scores, "one table", verdict)

    def _verdict(self, key: str) -> str:
        claim = self.claims.loc[key]
        link = f"[{claim.verdict}]({_link(key)})"
        if claim.verdict == NOT_RUN:
            return link
        return f"{link}: {_scale(claim.profile, claim.effect.seeds)}"

    def picture(self) -> Figure:
        """Bars for each benchmark before and after training, with marks for full-size scores."""
        profile = self.claims.profile["a1"]
        model = _size(profile)
        series = {"kmeans": f"No training, {model}", "mist": f"MIST, {model}"}
        runs = collect("main", profile=profile, train=False, methods=list(series)).table
        scores = runs.pivot(index=["method", "seed"], columns="dataset", values="acc")
        scores = scores.reindex(columns=BENCHMARKS).rename(columns=BENCHMARKS)
        scores["Mean"] = scores.mean(axis=1, skipna=False)
        bars = scores.reset_index().melt(["method", "seed"], var_name="set", value_name="acc")

        figure, ax = canvas(height=1.6)
        sns.barplot(
            bars.assign(method=bars.method.map(series)),
            x="set",
            y="acc",
            hue="method",
            order=scores.columns,
            hue_order=series.values(),
            palette={title: COLOURS[method] for method, title in series.items()},
            saturation=1,
            errorbar="sd",
            err_kws={"linewidth": 0.8},
            ax=ax,
        )
        diamond = {"color": PUBLISHED, "mfc": "white", "ms": 4.5}
        for theirs, label in ((mist_in_table_3(), None), (published(1).MIST, "MIST, published")):
            ax.plot([*theirs[list(BENCHMARKS)], theirs.mean()], "D", label=label, **diamond)
        if profile != "paper" and len(self.full):
            places = [list(BENCHMARKS).index(name) + 0.2 for name in self.full.index]
            dot = {"color": PUBLISHED, "mec": "white", "ms": 6}
            ax.plot(places, self.full.acc, "o", label="MIST, paper's size", **dot)
        wrapped = scores.columns.str.replace(r"(Search|Stack|Google)", "\\1\n", regex=True)
        ax.set_xticks(range(len(wrapped)), wrapped)
        ax.get_xticklabels()[-1].set_fontweight("bold")
        ax.set(xlabel=None, ylabel="right (%)", ylim=(0, 100), xlim=(-0.55, 8.55))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
        return figure

    def remarks(self) -> str:
        """The paragraphs under the picture, each of which answers a reader's next question."""
        paragraphs = [
            self._on_the_bands(),
            ON_INTERVALS,
            self._on_the_gain(),
            self._on_the_rival(),
            self._on_no_training(),
            self._on_the_recipe_held_out(),
        ]
        return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)

    def _on_the_bands(self) -> str:
        if self.full.empty:
            return ""
        lines = ["**Do our full-size runs behave like the authors'?** Their logs give a band.", ""]
        for name, cell in self.full.iterrows():
            line = f"- [{BENCHMARKS[name]}]({FULL_SIZE}) reaches {fixed(cell.acc)}"
            if pd.notna(cell.place):
                line += f", **{cell.place}** the authors' band of {cell.band}"
            in_paper = full_size.as_published(cell.acc_table_1, cell.acc_table_3)
            lines.append(f"{line}. The paper has {in_paper}.")
        return "\n".join(lines)

    def _on_the_gain(self) -> str:
        tuned = self._gain(held_out.MIST_TUNED)
        tried = self._gain(held_out.MIST_TRIED)
        if not (tuned.sets and tried.sets):
            return ""
        text = (
            f"**How much does training gain?** [The small model's lead]({HELD_OUT}) over no training "
            f"is {tuned.lead} on the {tuned.sets} benchmarks that we tuned it on, and {tried.lead} "
            f"on the other {tried.sets}."
        )
        if not self.unseen.sets:
            return text
        every = self._gain(held_out.EVERY_SET)
        return (
            f"{text} On the {self.unseen.sets} sets held out from MIST it is {self.unseen.lead}, and "
            f"over all {every.sets} sets {every.lead}."
        )

    def _on_the_rival(self) -> str:
        key, rival = self._strongest_rival
        claim = self.claims.loc[key]
        if claim.verdict == NOT_RUN:
            return ""
        found = claim.test.against(rival, claim.evidence)
        return (
            "**Which rival is the strongest?** Of the forms of SCCL that we ran, the highest mean is "
            f"that of [{texts.titles()[rival]}]({_link(key)}). It is ahead of MIST on {found.behind} of "
            f"{found.sets} sets ({_scale(claim.profile, claim.effect.seeds)})."
        )

    def _on_no_training(self) -> str:
        runs = collect("no-training", train=False, methods="auto").table
        acc = runs[runs.key == "auto"].groupby("dataset").acc.mean()
        recipe = compare(acc, published(1).MIST)
        if recipe.sets < len(BENCHMARKS):
            return ""
        return (
            "**Is training needed?** With the paper's own model untrained, "
            f"[our recipe]({NO_TRAINING}) reaches {recipe.scores} for the published MIST, a lead "
            f"over datasets of {recipe.lead}. We tuned the recipe on all of those sets, and it also "
            f"counts words. {no_training.without_words(runs)}"
        )

    def _on_the_recipe_held_out(self) -> str:
        datasets = held_out.RECIPE_HELD_OUT.datasets
        acc = self.acc.loc[list(datasets)].mean(skipna=False)
        peers = acc[["embedding-kmeans", "umap-kmeans", "bertopic"]]
        needed = acc[["auto", "mist", "unknown-k", "bertopic-unknown-k"]]
        if needed.isna().any() or peers.isna().all():
            return ""
        peer = str(peers.idxmax())
        return (
            f"**And on sets that the recipe was not tuned on?** We have only {len(datasets)}, run with "
            f"the small model. Given the number of clusters, [the recipe]({RECIPE_HELD_OUT}) has "
            f"{fixed(acc['auto'])}, against {fixed(acc[peer])} for {held_out.TITLES[peer]} and "
            f"{fixed(acc['mist'])} for MIST. Without that number it has {fixed(acc['unknown-k'])}, "
            f"against {fixed(acc['bertopic-unknown-k'])} for the library BERTopic."
        )


def markdown_table(headings: tuple[str, ...], rows: list) -> list[str]:
    """The lines of a table whose cells are Markdown."""
    rule = ["---"] * len(headings)
    return [f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows)]


def _link(key: str) -> str:
    return f"/notebooks/verdicts.ipynb#claim-{key}"


def _size(profile: str) -> str:
    return "paper's size" if profile in ("paper", "tables") else "small model"


def _scale(profile: str, seeds: int | str) -> str:
    size = _size(profile)
    return f"{size}, one seed" if str(seeds) == "1" else f"{size}, {seeds} seeds"

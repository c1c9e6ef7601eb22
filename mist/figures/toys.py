"""Toy figures for the equations. Each calls the package's own functions on a few points."""

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from mist import objectives
from mist.figures.theme import PALETTE, PUBLISHED, canvas


def architecture() -> Figure:
    """Our drawing of the paper's Figure 1."""
    figure, ax = canvas(height=3.7)
    ax.set(xlim=(0, 100), ylim=(0, 50))
    ax.axis("off")
    grey, blue, green, orange = "#eeeeee", "#d3e6f3", "#cdeee2", "#fae6c8"

    def box(x: float, y: float, w: float, h: float, text: str, colour: str) -> None:
        corner = x - w / 2, y - h / 2
        ax.add_patch(FancyBboxPatch(corner, w, h, "round,pad=0.4", fc=colour, ec="#777777"))
        ax.text(x, y, text, ha="center", va="center")

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": PUBLISHED})

    box(28, 25, 10, 28, "one\nshared\nencoder", blue)
    for y, view, mark, level in ((34, "original", "o", 45.5), (16, "augmented", "a", 4.5)):
        box(9, y, 15, 8, f"{view}\ntext $x^{mark}$", grey)
        box(46, y, 14, 8, f"token vectors\n$f_i(x^{mark})$", grey)
        box(69, y, 16, 8, f"sentence vector\n$g(x^{mark})$", grey)
        box(57.5, level, 26, 5, "token-level MI, $I_{tok}$", green)
        for start, end in ((17, 22.5), (33.5, 38.5), (53.5, 60.5)):
            arrow((start, y), (end, y))
        ax.text(57, y + 1.2, "mean", ha="center", fontsize="small")
        side = np.sign(level - y)
        for x in (48, 67):
            arrow((x, y + 4.4 * side), (x, level - 2.9 * side))
    arrow((9, 29.6), (9, 20.4))
    ax.text(10, 25, "swap\nwords", va="center", fontsize="small")
    box(90, 21, 17, 9, "sequence-level\nMI, $I_{seq}$", green)
    box(90, 38, 17, 9, "clustering term,\ncentroids $\\mu_k$", orange)
    arrow((77.5, 35), (81, 38))
    arrow((77.5, 32), (84, 26))
    arrow((77.5, 16), (81, 19))
    return figure


def bound_against_noise() -> Figure:
    """The sequence-level bound as the second view loses its likeness to the first."""
    generator = torch.Generator().manual_seed(0)
    first, other = torch.nn.functional.normalize(torch.randn(2, 12, 32, generator=generator), dim=2)

    def second(likeness: float) -> torch.Tensor:
        return likeness * first + (1 - likeness**2) ** 0.5 * other

    figure, (left, right) = canvas(1, 2, 3.2, width_ratios=(1, 1.3))
    image = left.imshow(9 * first @ second(0.8).T, cmap="RdBu_r", vmin=-9, vmax=9)
    figure.colorbar(image, ax=left, label="dot product")
    left.set(xlabel="augmented copy", ylabel="original", xticks=[], yticks=[])
    grid = np.linspace(0, 1, 21)
    for norm in (1, 2, 3):
        bound = [objectives.sequence_mi(norm * first, norm * second(r)) for r in grid]
        right.plot(grid, bound, label=f"norm {norm}")
    right.set(xlabel="likeness of the two views", ylabel="$I_{seq}$")
    right.legend(frameon=False)
    return figure


def keyword_among_noise() -> Figure:
    """How a keyword fades from the mean as a text grows, and how λ answers."""
    figure, (left, right) = canvas(1, 2, 3)
    tokens = torch.randn(200, 40, 64, generator=torch.Generator().manual_seed(0))
    lengths = np.arange(1, 41)
    cosines = [torch.cosine_similarity(tokens[:, :n].mean(1), tokens[:, 0]).mean() for n in lengths]
    left.plot(lengths, cosines)
    left.set(xlabel="tokens in the text", ylabel="cosine of one token and the mean", ylim=(0, 1.05))
    fine = np.linspace(1, 40, 400)
    right.plot(fine, [objectives.adaptive_lambda(n) for n in fine])
    right.axvline(32, color=PUBLISHED, ls=":")
    right.text(31.5, 0.29, "texts are cut here", ha="right", va="top")
    right.set(xlabel="mean tokens in the batch", ylabel="λ")
    return figure


def sharpening() -> Figure:
    """q and its target p along a line with two centroids."""
    points = torch.linspace(-4, 4, 161)[:, None]
    q = objectives.soft_assignment(points, torch.tensor([[-1.5], [1.5]]))
    figure, ax = canvas(height=2.8)
    ax.plot(points, q[:, 1], label="q, the soft assignment")
    ax.plot(points, objectives.target_distribution(q)[:, 1], label="p, its target")
    ax.plot([-1.5, 1.5], [0.5, 0.5], "X", color=PUBLISHED, label="centroids")
    ax.set(xlabel="position of the text", ylabel="share of the right centroid")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def gathering(stages: tuple[int, ...] = (0, 30, 150)) -> Figure:
    """Free points and centroids under the clustering term alone."""
    generator = torch.Generator().manual_seed(0)
    middles = torch.tensor([[-1.2, 0.0], [1.2, 0.0], [0.0, 1.8]])
    origin = torch.arange(150) % 3
    points = (middles[origin] + 0.7 * torch.randn(150, 2, generator=generator)).requires_grad_()
    centroids = middles.clone().requires_grad_()
    optimizer = torch.optim.Adam([points, centroids], 0.02)
    figure, axes = canvas(1, len(stages), 2.8, sharex=True, sharey=True)
    for step in range(stages[-1] + 1):
        if step in stages:
            ax = axes[stages.index(step)]
            ax.scatter(*points.detach().clone().T, c=[PALETTE[i] for i in origin], s=10)
            ax.scatter(*centroids.detach().clone().T, marker="+", color=PUBLISHED, s=90)
            ax.set(title=f"step {step}", xlabel="first coordinate")
        optimizer.zero_grad()
        objectives.cluster_loss(objectives.soft_assignment(points, centroids)).backward()
        optimizer.step()
    axes[0].set(ylabel="second coordinate")
    return figure

"""Plots that answer to the pointer. They need no server: all their data is in the page."""

import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import seaborn as sns

from mist.experiments.data import title_of
from mist.experiments.published import published
from mist.experiments.records import Record
from mist.experiments.texts.maps import SIDE, read_map
from mist.figures.theme import COLOURS, METHODS, PALETTE, PUBLISHED

_MAP_AXIS = {"showticklabels": False, "showgrid": False, "zeroline": False}


def _figure(height: int, **layout: Any) -> go.Figure:
    """Dragging is off, so that a finger on the plot still scrolls the page."""
    margin = {"l": 40, "r": 10, "t": 50, "b": 30}
    shared = {"template": "none", "height": height, "margin": margin, "dragmode": False}
    return go.Figure(layout=shared | {"hovermode": "closest", "font": {"size": 12}} | layout)


def _map(height: int) -> go.Figure:
    extent = _MAP_AXIS | {"range": [-0.03 * SIDE, 1.03 * SIDE]}
    axes = {axis: extent | {"title": f"t-SNE {i}"} for i, axis in ((1, "xaxis"), (2, "yaxis"))}
    return _figure(height, **axes)


def _buttons(
    choices: Mapping[str, list[Any]], method: str, active: int = 0
) -> list[dict[str, Any]]:
    buttons = [{"label": label, "method": method, "args": args} for label, args in choices.items()]
    place = {"x": 0, "xanchor": "left", "y": 1.02, "yanchor": "bottom"}
    return [{"type": "buttons", "direction": "right", "active": active, "buttons": buttons} | place]


def as_label(text: object) -> str:
    """Plotly reads tags in a label, and does not wrap it."""
    lines = textwrap.wrap(str(text), 40, max_lines=8, placeholder=" …")
    return "<br>".join(escape(line, quote=False) for line in lines)


def film(record: Record, class_words: Sequence[Sequence[str]] = ()) -> go.Figure:
    """A run's recorded maps, with a slider for the step."""
    sizes = np.array(record["class_sizes"])
    classes = np.repeat(np.arange(len(sizes)), sizes)
    colours = np.array(sns.color_palette("husl", len(sizes)).as_hex())
    words = class_words if len(class_words) == len(sizes) else [[]] * len(sizes)
    names = [
        as_label(f"Class of {n}: {', '.join(w[:3])}") for n, w in zip(sizes, words, strict=True)
    ]
    frames = []
    for packed, point in zip(record["maps"], record["curve"], strict=True):
        x, y = read_map(packed).T.tolist()
        title = {"text": f"Step {point['step']}: ACC {point['kmeans']['acc']:.1f}", "x": 0.97}
        dots = [go.Scatter(x=x, y=y)]
        frames.append(go.Frame(data=dots, layout={"title": title}, name=str(point["step"])))

    def move(names: list[str] | None, wait: int) -> list[Any]:
        timing = {"frame": {"duration": wait}, "transition": {"duration": wait // 2}}
        return [names, timing | {"mode": "immediate"}]

    steps = [{"label": f.name, "method": "animate", "args": move([f.name], 0)} for f in frames]
    figure = _map(540).add_trace(frames[0].data[0])
    figure.update_traces(
        mode="markers",
        marker={"color": colours[classes], "size": 5},
        text=np.array(names)[classes],
        hoverinfo="text",
    )
    figure.update_layout(
        title=frames[0].layout.title,
        title_font_size=14,
        sliders=[{"steps": steps, "currentvalue": {"visible": False}, "pad": {"t": 45}}],
        updatemenus=_buttons({"Play": move(None, 900)}, "animate", -1),
    )
    return figure.update(frames=frames)


def text_map(maps: Mapping[str, np.ndarray], texts: Sequence[str], labels: np.ndarray) -> go.Figure:
    """The texts on each of several maps, with a button for each. It opens on the last."""
    groups = {label: np.flatnonzero(labels == label).tolist() for label in np.unique(labels)}
    places = {
        name: {
            axis: [points[rows, i].tolist() for rows in groups.values()]
            for i, axis in enumerate("xy")
        }
        for name, points in maps.items()
    }
    figure, shown = _map(560), list(places.values())[-1]
    for i, (label, rows) in enumerate(groups.items()):
        shape, colour = divmod(i, len(PALETTE))
        figure.add_scatter(
            x=shown["x"][i],
            y=shown["y"][i],
            name=as_label(label),
            text=[f"<b>{as_label(label)}</b><br>{as_label(texts[row])}" for row in rows],
            hoverinfo="text",
            mode="markers",
            marker={"color": PALETTE[colour], "symbol": (0, 5, 1, 2)[shape % 4], "size": 8},
        )
    return figure.update_layout(
        updatemenus=_buttons({n: [xy] for n, xy in places.items()}, "restyle", len(maps) - 1),
        legend={"orientation": "h", "y": -0.11},
    )


def score_explorer(table: pd.DataFrame, datasets: Sequence[str]) -> go.Figure:
    """A row for each dataset and a dot for each run, with buttons for ACC and NMI."""
    figure, place = _figure(200 + 55 * len(datasets)), {d: i for i, d in enumerate(datasets)}
    theirs = pd.DataFrame({m: published(1, m).MIST for m in ("acc", "nmi")}).reindex(datasets)
    series = {METHODS[m]: (table[table.method == m], COLOURS[m]) for m in METHODS}
    series["MIST, published"] = theirs.dropna().rename_axis("dataset").reset_index(), PUBLISHED
    series = {name: pair for name, pair in series.items() if len(pair[0])}
    for i, (name, (rows, colour)) in enumerate(series.items()):
        seeds = [f", seed {seed}" for seed in rows.seed] if "seed" in rows else [""] * len(rows)
        figure.add_scatter(
            x=rows.acc.tolist(),
            y=[place[d] + 0.12 * (i - (len(series) - 1) / 2) for d in rows.dataset],
            name=name,
            mode="markers",
            marker={
                "color": colour,
                "size": 8,
                "symbol": "circle" if "seed" in rows else "diamond-open",
            },
            hoverinfo="text",
            text=[
                f"{name}{seed}<br>{title_of(row.dataset)}<br>ACC {row.acc:.1f}, NMI {row.nmi:.1f}"
                for seed, row in zip(seeds, rows.itertuples(), strict=True)
            ],
        )
    for i in range(0, len(datasets), 2):
        figure.add_hrect(
            i - 0.5, i + 0.5, fillcolor="#000", opacity=0.04, line_width=0, layer="below"
        )
    choices = {
        m.upper(): [
            {"x": [rows[m].tolist() for rows, _ in series.values()]},
            {"xaxis.title.text": f"{m.upper()} (%)"},
        ]
        for m in ("acc", "nmi")
    }
    ticks = {"tickvals": list(place.values()), "ticktext": list(map(title_of, datasets))}
    return figure.update_layout(
        xaxis={"title": "ACC (%)"},
        yaxis=_MAP_AXIS | ticks | {"showticklabels": True, "automargin": True},
        yaxis_range=[len(datasets) - 0.5, -0.5],
        legend={"orientation": "h", "y": -0.13},
        updatemenus=_buttons(choices, "update"),
    )

"""What a report lists: the clusters, and the tree of their levels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mist.assign import by_distance
from mist.describe.keywords import fold, keywords, words_of
from mist.describe.names import names

Card = dict[str, Any]
EXAMPLES = 5  # of a cluster
_DESCRIBED = 10_000  # texts are enough to give a level's keywords


def cards(
    texts: Sequence[str],
    vectors: np.ndarray,
    clusters: np.ndarray,
    rows: np.ndarray,
    given: Mapping[int, str],
) -> list[Card]:
    """Each cluster's size, and its keywords and most typical texts among `rows`, largest first.

    It keeps its `given` name, unless that holds a word which only hidden rows (−1) use.
    """
    some, parts = [texts[row] for row in rows], clusters[rows]
    listed = keywords(some, parts, max([parts.max(), *given]) + 1)
    made, sizes = names(some, parts, listed), Counter(clusters.tolist())
    unseen = _words(texts[row] for row in np.flatnonzero(clusters < 0).tolist())
    unseen = unseen and unseen - _words(some)
    found = []
    for n in sorted({*given, *parts.tolist()}, key=lambda n: (-sizes[n], n)):
        own = rows[parts == n]
        if len(own):
            own = by_distance(vectors, own, vectors[own].mean(0))
        name = given[n] if n in given and not unseen & _words([given[n]]) else made[n]
        card = {"number": n, "name": name, "keywords": listed[n], "size": sizes[n]}
        found.append(card | {"examples": [texts[row] for row in own[:EXAMPLES]]})
    return found


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_of(fold(text))}


def tree(
    texts: Sequence[str],
    levels: pd.DataFrame,
    rows: np.ndarray,
    known: list[Card],
    clusters: np.ndarray,
) -> list[Card]:
    """The coarsest level's parts, each with its `children`. A random order of `rows` is sampled.

    A part that is exactly one of the `clusters` takes its name from the `known` cards.
    """
    sample, by_number = rows[:_DESCRIBED], {card["number"]: card for card in known}
    some = [texts[row] for row in sample]
    parts = {str(name): column.to_numpy() for name, column in levels.items()}
    called = {
        level: names(some, part[sample], keywords(some, part[sample], part.max() + 1))
        for level, part in parts.items()
    }

    def split(members: np.ndarray, finer: list[str]) -> list[Card]:
        if not finer:
            return []
        level, nodes = finer[0], []
        for number in np.unique(parts[level][members]):
            own = members[parts[level][members] == number]
            children = split(own, finer[1:])
            if len(children) == 1:  # It is whole at the next level too.
                children = children[0]["children"]
            card = by_number[clusters[own[0]]]
            whole = card["size"] == len(own) and (clusters[own] == card["number"]).all()
            name = card["name"] if whole else called[level][number]
            node = {"set": level, "number": number, "name": name, "size": len(own)}
            nodes.append(
                node | {"cluster": card["number"] if whole else None, "children": children}
            )
        return sorted(nodes, key=lambda node: -node["size"])

    return split(np.flatnonzero(clusters >= 0), list(parts))

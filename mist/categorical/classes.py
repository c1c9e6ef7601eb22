"""Latent classes: each cluster has its own shares of every code, and its own mean of the rest.

The columns are independent within a class (Lazarsfeld's model), and EM fits it. k-means gives every
column the say that its variance has. Here a column has the say that it earns by parting the classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

FLOOR = 0.25  # of a number's variance is added to each class's, so that none shrinks to a point
WORD_AXES = 25  # a word vector of any size counts as so many numbers
MOST_STEPS, TOLERANCE = 100, 1e-4


@dataclass(frozen=True)
class Classes:
    """The model for d features. Each has its column's `kinds`, `weights` and place: (d,).

    A rule, (k, d + numbers + 1), scores each class by the features, the numbers' squares, and 1.
    """

    kinds: np.ndarray
    weights: np.ndarray
    places: np.ndarray

    def fit(self, features: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
        """The rule that EM reaches from k-means' centres, and a row's mean log-likelihood."""
        no_squares = np.zeros_like(centres[:, self.kinds == "number"])
        rule = np.column_stack([centres, no_squares, -np.square(centres).sum(axis=1) / 2])
        members = np.eye(len(centres))[self.scores(features, rule).argmax(axis=1)]  # (rows, k)
        overall = features.mean(axis=0), features.var(axis=0) * (np.ptp(features, axis=0) > 0)
        likelihood = -np.inf
        for _ in range(MOST_STEPS):
            better = self._rule(features, members, *overall)
            scores = self.scores(features, better)
            before, likelihood = likelihood, float(logsumexp(scores, axis=1).mean())
            if len(np.unique(scores.argmax(axis=1))) < len(centres):
                break  # The user asked for k clusters, so none may empty.
            rule, members = better, softmax(scores, axis=1)
            if abs(likelihood - before) < TOLERANCE:
                break
        return rule, likelihood

    def scores(self, features: np.ndarray, rule: np.ndarray) -> np.ndarray:
        """(rows, k). A row belongs to the class with the highest."""
        width, squares = features.shape[1], np.square(features[:, self.kinds == "number"])
        return features @ rule[:, :width].T + squares @ rule[:, width:-1].T + rule[:, -1]

    def _rule(
        self, features: np.ndarray, members: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> np.ndarray:
        code, number = self.kinds == "code", self.kinds == "number"
        sizes, sums = members.sum(axis=0)[:, None] + 1e-9, members.T @ features
        means = sums / sizes  # (k, d)

        # Words and numbers are normal. All classes share a word's variance, but not a number's.
        of_words = np.bincount(self.places, variance)[self.places] / WORD_AXES
        spread = np.tile(of_words, (len(sums), 1))
        within = members.T @ np.square(features[:, number]) / sizes - np.square(means[:, number])
        spread[:, number] = within.clip(0) + FLOOR * variance[number]
        spread[:, variance == 0] = 1
        weights = self.weights * (variance > 0) * ~code
        linear = weights * means / spread
        constant = np.log(sizes[:, 0]) - (linear * means + weights * np.log(spread)).sum(axis=1) / 2

        # Each class gets one more row, an average one, so that no code is impossible in it.
        shares = (sums + mean)[:, code] / (sizes + 1)
        # The features hold the other root of the weight.
        linear[:, code] = np.sqrt(self.weights[code]) * np.log(shares + 1e-300)
        return np.column_stack([linear, -(weights / spread)[:, number] / 2, constant])

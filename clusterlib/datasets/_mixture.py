"""The true model behind `make_mixed`: it draws rows, and knows each one's chance of each cluster."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax


class Dice(NamedTuple):
    """All the chance in a sample. The same dice at another distance give nearly the same rows."""

    clusters: np.ndarray  # (n,)
    deviations: np.ndarray  # (n, p): of the numbers from their means
    picks: np.ndarray  # (n, q): uniform, to pick each category's level
    copies: np.ndarray  # (n, q): whether a category repeats the one before it


@dataclass(frozen=True)
class Mixture:
    """k clusters, p numbers and q categories. `distance` moves the clusters apart, from 0."""

    shares: np.ndarray  # (k,)
    directions: np.ndarray  # (k, p): the means at distance 1
    favourites: np.ndarray  # (k, q, levels): 1 at the level that a cluster leans to, not counting the shared
    spreads: np.ndarray  # (k,)
    skew: float
    dependence: float
    tails: float | None

    @property
    def correlations(self) -> np.ndarray:
        p = self.directions.shape[1]
        return np.where(np.eye(p, dtype=bool), 1, self.dependence)

    def level_chances(self, distance: float) -> np.ndarray:
        """(k, q, levels). With a skew, level 0 is the shared one."""
        own = softmax(distance * self.favourites, axis=2)
        if not self.skew:
            return own
        shared = np.full((*own.shape[:2], 1), self.skew)
        return np.concatenate([shared, (1 - self.skew) * own], axis=2)

    def roll(self, n_rows: int, rng: np.random.Generator) -> Dice:
        k, p = self.directions.shape
        q = self.favourites.shape[1]
        clusters = rng.choice(k, n_rows, p=self.shares)
        deviations = rng.normal(size=(n_rows, p)) @ np.linalg.cholesky(self.correlations).T
        deviations *= self.spreads[clusters, None]
        if self.tails is not None:
            deviations /= np.sqrt(rng.chisquare(self.tails, (n_rows, 1)) / self.tails)
        return Dice(clusters, deviations, rng.random((n_rows, q)), rng.random((n_rows, q)) < self.dependence)

    def rows(self, dice: Dice, distance: float) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, (n, p), and the codes of the categories, (n, q)."""
        numbers = distance * self.directions[dice.clusters] + dice.deviations
        borders = self.level_chances(distance).cumsum(axis=2)[:, :, :-1]
        codes = np.zeros(dice.picks.shape, dtype=np.intp)
        for border in np.moveaxis(borders, 2, 0):
            codes += dice.picks >= border[dice.clusters]
        for j in range(1, dice.copies.shape[1]):
            codes[:, j] = np.where(dice.copies[:, j], codes[:, j - 1], codes[:, j])
        return numbers, codes

    def posterior(self, numbers: np.ndarray, codes: np.ndarray, distance: float) -> np.ndarray:
        """(k, n): each row's chance of each cluster, by Bayes' theorem."""
        log_joint = np.log(self.shares)[:, None] + self._log_density(numbers, distance)
        chances = self.level_chances(distance)
        for j, column in enumerate(codes.T):
            chance = chances[:, j, column]
            if j and self.dependence:
                chance = (1 - self.dependence) * chance + self.dependence * (column == codes[:, j - 1])
            log_joint += np.log(chance)
        return softmax(log_joint, axis=0)

    def bayes_error(self, dice: Dice, distance: float) -> float:
        """The share of rows that even the most probable cluster gets wrong, as estimated on these dice."""
        posterior = self.posterior(*self.rows(dice, distance), distance)
        return float(1 - posterior.max(axis=0).mean())

    def _log_density(self, numbers: np.ndarray, distance: float) -> np.ndarray:
        """(k, n): normal, or Student's t, up to a constant that all clusters share."""
        p = numbers.shape[1]
        whitening = np.linalg.inv(np.linalg.cholesky(self.correlations)).T
        white = numbers @ whitening
        means = distance * self.directions @ whitening
        spreads = self.spreads[:, None]
        squares = np.array([np.square(white - mean).sum(axis=1) for mean in means]) / spreads**2
        if self.tails is None:
            return -squares / 2 - p * np.log(spreads)
        return -(self.tails + p) / 2 * np.log1p(squares / self.tails) - p * np.log(spreads)

"""EM in fewer steps, by Varadhan and Roland's SQUAREM (2008).

Where classes overlap, EM creeps one way for thousands of steps. So take two steps, leap along the curve
through the three points, and keep the leap only if the likelihood has not fallen.
"""

import numpy as np

from .em import TINY, MixtureData, Parameters, Priors, Result, e_step, m_step

STEPS_PER_CYCLE = 3
GROWTH = 4  # of the longest leap that is allowed, after one of that length has worked


def accelerated_em(
    data: MixtureData, params: Parameters, priors: Priors, *, max_iter: int, tol: float
) -> list[Result]:
    """EM from each start, until a cycle changes its mean log-likelihood by under `tol`."""
    fractions = data.weights / data.weights.sum()

    def step(params: Parameters) -> tuple[Parameters, np.ndarray]:
        """The next parameters, and the mean log-likelihood of these."""
        resp, by_row = e_step(data, params, priors)
        return m_step(data, resp, priors), by_row @ fractions

    running = np.arange(len(params.shares))
    previous = np.full(len(running), -np.inf)
    longest = np.full(len(running), float(GROWTH))
    ended: dict[int, Result] = {}
    n_iter = 0
    while True:
        first, current = step(params)
        converged = np.abs(current - previous) < tol
        over = converged | (n_iter == max_iter)
        for j in np.flatnonzero(over).tolist():
            ended[running[j]] = Result(params.of_starts([j]), float(current[j]), n_iter, bool(converged[j]))
        if over.all():
            return [ended[start] for start in sorted(ended)]
        live = np.flatnonzero(~over)
        running, previous, longest = running[live], current[live], longest[live]
        params, first = params.of_starts(live), first.of_starts(live)

        if max_iter - n_iter < STEPS_PER_CYCLE:
            params = first
            n_iter += 1
            continue
        second, to_beat = step(first)
        leap, lengths = _extrapolate(data, priors, (params, first, second), longest)
        params, after_leap = step(leap)
        has_failed = ~(after_leap >= to_beat)
        params.set_starts(has_failed, second.of_starts(has_failed))
        longest = np.where(has_failed, np.maximum(lengths / GROWTH, 1), np.maximum(longest, GROWTH * lengths))
        n_iter += STEPS_PER_CYCLE


def _extrapolate(
    data: MixtureData, priors: Priors, path: tuple[Parameters, ...], longest: np.ndarray
) -> tuple[Parameters, np.ndarray]:
    """`x + 2 a r + a^2 v`, with velocity r and acceleration v, and its length `a = |r| / |v|`."""
    deviations = np.sqrt(path[0].variances)
    start, first, second = (_as_vector(params, deviations) for params in path)
    velocity = first - start
    acceleration = second - first - velocity
    lengths = np.linalg.norm(velocity, axis=(1, 2)) / (np.linalg.norm(acceleration, axis=(1, 2)) + TINY)
    lengths = np.clip(lengths, 1, longest)
    a = lengths[:, None, None]
    leap = start + 2 * a * velocity + a**2 * acceleration

    p = deviations.shape[-1]
    root_shares, means, spreads, root_probabilities = np.split(leap, [1, 1 + p, 1 + 2 * p], axis=2)
    shares = root_shares[..., 0] ** 2 + TINY
    params = Parameters(
        shares / shares.sum(axis=1, keepdims=True),
        means * deviations,
        np.maximum((spreads * deviations) ** 2, priors.min_variances),
        data.as_probabilities(root_probabilities**2 + TINY),
    )
    return params, lengths


def _as_vector(params: Parameters, deviations: np.ndarray) -> np.ndarray:
    """(starts, k, ...): without units, and with roots for what must stay positive after a leap."""
    parts = [
        np.sqrt(params.shares)[..., None],
        params.means / deviations,
        np.sqrt(params.variances) / deviations,
        np.sqrt(params.probabilities),
    ]
    return np.concatenate(parts, axis=2)

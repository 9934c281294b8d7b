"""95% confidence intervals of a share and of a mean."""

import numpy as np
from scipy.special import ndtri, stdtrit

CONFIDENCE = 0.95


def wilson(count: float, total: float) -> tuple[float, float]:
    """Wilson's score interval for the share `count / total`. It is not empty at 0 and at 1.

    With row weights, `total` is the effective number of rows, so neither need be whole.

    >>> np.round(wilson(15, 30), 3).tolist(), np.round(wilson(0, 10), 3).tolist()
    ([0.332, 0.668], [0.0, 0.278])
    """
    if not total:
        return np.nan, np.nan
    z = ndtri((1 + CONFIDENCE) / 2)
    centre = (count + z**2 / 2) / (total + z**2)
    margin = z * np.sqrt(count * (total - count) / total + z**2 / 4) / (total + z**2)
    # At the ends, rounding could leave the share itself outside.
    low = centre - margin if count > 0 else 0
    high = centre + margin if count < total else 1
    return float(low), float(high)


def student_margin(standard_error: float, degrees: float) -> float:
    """Half the width of Student's interval for a mean. It is NaN under one degree of freedom.

    >>> round(student_margin(1.0, 9), 3)
    2.262
    """
    if degrees < 1:
        return np.nan
    return float(stdtrit(degrees, (1 + CONFIDENCE) / 2) * standard_error)

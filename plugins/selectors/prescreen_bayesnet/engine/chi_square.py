"""The chi-square tail. scipy's cannot be called from a cached kernel."""

import math

from prescreen_bayesnet.engine.jit import kernel

_PRECISION = 1e-15


@kernel
def p_value(statistic: float, df: float) -> float:
    """P(chi-square >= statistic). Like R's, it reaches 0 only below the smallest float."""
    if statistic <= 0 or df <= 0:
        return 1.0
    a, x = df / 2, statistic / 2
    log_scale = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        return 1 - math.exp(log_scale) * _lower_series(a, x)
    return math.exp(log_scale + math.log(_upper_fraction(a, x)))


@kernel
def _lower_series(a: float, x: float) -> float:
    term = total = 1 / a
    while term > total * _PRECISION:
        a += 1
        term *= x / a
        total += term
    return total


@kernel
def _upper_fraction(a: float, x: float) -> float:
    """Legendre's continued fraction for the incomplete gamma function, by Lentz's method."""
    b = x + 1 - a
    c, d = math.inf, 1 / b
    value, step, change = d, 0, 0.0
    while abs(change - 1) > _PRECISION:
        step += 1
        b += 2
        numerator = step * (a - step)
        d = 1 / (b + numerator * d)
        c = b + numerator / c
        change = c * d
        value *= change
    return value

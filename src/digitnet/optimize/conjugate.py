"""Conjugate gradient: the course's fmincg, and a preconditioned form."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from digitnet.arrays import Vector
from digitnet.optimize.iterate import Steps, Stop
from digitnet.optimize.line_search import Trial, search
from digitnet.optimize.problem import Point


@dataclass(frozen=True)
class Rules:
    """What sets one variant of the method apart."""

    slope_bound: float  # the line search ends once the slope has flattened to this share
    inexact: bool  # whether beta allows for a line search that stops short of the minimum
    first_step: Callable[[float], float]  # from the slope, at a start or restart
    next_step: Callable[[Trial, float, float], float]  # from the last trial, old and new slope


FMINCG = Rules(
    slope_bound=0.5,
    inexact=False,
    first_step=lambda slope: 1 / (1 - slope),
    next_step=lambda last, old, new: last.step * min(100, old / new),
)

# A good preconditioner makes the right step much the same each time, so the best guess is the
# last one, moved half way to where its slope would have been zero.
PRECONDITIONED = Rules(
    slope_bound=0.35,
    inexact=True,
    first_step=lambda slope: 0.4,
    next_step=lambda last, old, new: last.step * math.sqrt(old / (old - last.slope)),
)


def conjugate_gradient[AnyPoint: Point](
    point: AnyPoint,
    rules: Rules,
    precondition: Callable[[AnyPoint], Vector] = lambda at: at.gradient,
) -> Steps[AnyPoint]:
    """`precondition` gives z = M^-1 g at a point. Without one, z is the gradient g itself."""
    z = precondition(point)
    direction = -z
    slope = float(point.gradient @ direction)
    step = rules.first_step(slope)
    just_failed = False
    while slope < 0:
        line = point.line(direction)
        found = search(line, Trial(0.0, point.cost, slope), step, rules.slope_bound)
        if found is None:
            yield None
            if just_failed:
                return Stop.LINE_SEARCH
            direction = -z
            slope = float(point.gradient @ direction)
            step = rules.first_step(slope)
        else:
            old_gradient, old_z, old_slope = point.gradient, z, slope
            point = line.accept()
            yield point
            z = precondition(point)
            change = float(z @ (point.gradient - old_gradient))
            if rules.inexact:  # Hestenes and Stiefel's beta, and a restart where it is negative
                beta = max(change, 0) / (found.slope - old_slope)
            else:  # Polak and Ribiere's (1969)
                beta = change / float(old_z @ old_gradient)
            direction = beta * direction - z
            if point.gradient @ direction >= 0:  # uphill
                direction = -z
            slope = float(point.gradient @ direction)
            if slope < 0:
                step = rules.next_step(found, old_slope, slope)
        just_failed = found is None
    return Stop.ZERO_GRADIENT

"""The 2-norm problem with the hinge's corner rounded off: the proximal method of multipliers.

At a large cost the dual is too steep to climb from afar. The rounded problem is a few linear solves, and as
its corner narrows it leaves only the rows near the margin. Usually that is a start, and a QP settles those
rows. Where they are too many for a QP, the narrowing goes on to the optimum.
"""

import numpy as np

from spsvm_core.solvers.certificate import certify, relative_gap
from spsvm_core.solvers.curvature import LARGE
from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.newton import climb
from spsvm_core.solvers.penalty import Response
from spsvm_core.solvers.problem import Problem, Solution, Start
from spsvm_core.solvers.rounded import Rounded

_FIRST_WIDTH = 0.3  # in margins
_NARROWEST = 1e-7
_NARROWING = 5
_START_STAGES = 10
_WARM_WIDTH = 0.02
_STAGES = 100
_ROUTE = "smoothed/lapack"


def smoothed_start(loss: HingeLoss, near: Start, tol: float) -> Start:
    """A point close to the optimum of ‖w‖² + loss."""
    rounded, width = Rounded(loss, near), _FIRST_WIDTH * loss.margin
    for _ in range(_START_STAGES):
        rounded.recentre(rounded.fractions, width)
        rounded.minimise(slack=1.0)
        hinge, unexplained = rounded.hinge()
        if rounded.n_directions <= 0.8 * near.coef.size + 30 or unexplained <= tol * hinge:
            break
        width /= _NARROWING
    rounded.minimise(slack=0.0)
    return rounded.point()


def solve_smoothed(problem: Problem, start: Start, tol: float) -> Solution:
    """Each stage is a proximal Newton step on the dual, with the penalty as it curves at the last."""
    loss, penalty = problem.loss, problem.penalty
    rounded = Rounded(loss, start)
    is_close = start.alpha.any() and not penalty.is_plain
    width = (_WARM_WIDTH if is_close else _FIRST_WIDTH) * loss.margin
    centre, pull = rounded.fractions.copy(), loss.pull(start.alpha)
    response = penalty.respond(pull)
    for _ in range(_STAGES):
        if not penalty.is_plain:
            rounded.confine(response.coef, pull, penalty.held(response))
        heights = rounded.heights - rounded.rule[:, -1:]
        rounded.recentre(centre, width)
        steps = rounded.minimise(slack=0.3)
        rounded.balance()
        reached = penalty.respond(rounded.pull[:, :-1])
        # Where the linear solves are exact, a smaller gap seldom costs a stage and makes the ties sharp.
        aim = tol if rounded.n_directions > LARGE else tol / 100
        is_near = _gap(problem, rounded, reached) <= aim
        if is_near and (found := certify(problem, *rounded.point(), reached.beta, _ROUTE)).gap <= tol:
            return found
        move, change = rounded.fractions - centre, rounded.pull[:, :-1] - pull
        rise = 0.0 if penalty.is_plain else float(np.vdot(move * loss.cost, heights + rounded.rule[:, -1:]))
        length, response = climb(penalty, pull, change, rise, response)
        centre, pull = rounded.fractions - (1 - length) * move, pull + length * change
        if length == 1 and steps <= 5 and not is_near:  # a harder stage was narrow enough
            width = max(width / (_NARROWING if steps <= 2 else 2), _NARROWEST * loss.margin)
    return certify(problem, *rounded.point(), reached.beta, _ROUTE)


def _gap(problem: Problem, rounded: Rounded, response: Response) -> float:
    """The duality gap, from what is at hand: the certificate has the last word."""
    coef, (hinge, unexplained) = rounded.rule[:, :-1], rounded.hinge()
    conjugate = np.vdot(response.coef, response.coef) + problem.penalty.charge(response.beta)
    bound = hinge - unexplained + np.vdot(rounded.pull[:, :-1], coef) - conjugate
    return relative_gap(problem, problem.penalty.value(coef) + hinge, bound)

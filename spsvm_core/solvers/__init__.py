"""Certified solvers of a penalty on the weights plus a hinge loss on the rows.

`routes.Solver` is the way in. It tries one route after another until `certificate` accepts an answer:

- `dual_simplex`, for the 1-norm;
- `dual_newton`, for the 2-norm: small QPs (`box_qp`) over a `working_set` of multipliers;
- `smoothing`, which gives that its start, and finishes alone where too many rows lie on the margin;
- `primal`, the problem as the paper prints it, for an interior-point back end.

Throughout, the "pull" is z = Σ α y x, from which the dual gives the weights.
"""

"""A simulated sparse FIR channel: a few echoes of a signal, whose delays and gains are known."""

from itertools import accumulate

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from spsvm_core.examples.generators import Simulation

GAINS = (1.0, -0.7, 0.5, -0.4, 0.3)
_MEMORY = 0.5  # the input's correlation from one sample to the next, which makes neighbouring taps alike


def impulse_response(n_taps: int, seed: int) -> np.ndarray:
    """Zero but for the echoes, which fade as their delay grows."""
    response = np.zeros(n_taps)
    response[np.sort(np.random.default_rng([seed, 0]).choice(n_taps, len(GAINS), replace=False))] = GAINS
    return response


def fir_channel(n: int = 200, n_taps: int = 64, noise: float = 0.4, seed: int = 0) -> Simulation:
    """Column `tap k` is the input k samples ago, and the label is the channel's output now, with noise."""
    rng, response = np.random.default_rng([seed, 1]), impulse_response(n_taps, seed)
    shocks = (1 - _MEMORY**2) ** 0.5 * rng.standard_normal(n + n_taps - 1)
    signal = np.array([*accumulate(shocks, lambda last, shock: _MEMORY * last + shock)])
    X = sliding_window_view(signal.round(4), n_taps)[:, ::-1]
    names = np.array([f"tap {delay:02}" for delay in range(n_taps)])
    y = (X @ response + noise * rng.standard_normal(n)).round(4)
    return Simulation(pd.DataFrame(X, columns=names), y, frozenset(names[response != 0].tolist()))

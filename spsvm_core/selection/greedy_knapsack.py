"""Filling a budget of money, where each group has a gain and a price."""

import numpy as np

_ROUNDING = 1e-12  # of a sum of prices


def allowance(budget: float) -> float:
    return budget * (1 + _ROUNDING)


def for_price(gains: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """Gain for price. What is free comes before all else."""
    return np.divide(gains, prices, out=np.full(gains.shape, np.inf), where=prices > 0)


def in_turn(ranked: np.ndarray, prices: np.ndarray, room: float) -> list[int]:
    """Each group that can still be afforded when its turn comes."""
    taken = []
    for group, price in zip(ranked.tolist(), prices[ranked].tolist(), strict=True):
        if price <= max(room, 0):
            taken.append(group)
            room -= price
    return taken


def best_buy(gains: np.ndarray, prices: np.ndarray, budget: float, is_order: bool = False) -> np.ndarray:
    """The groups by gain for price, or by gain if that comes to more. One that gains nothing is not bought.

    With `is_order` the gains are only places in a ranking, which cannot be weighed against a price.
    """
    useful = np.flatnonzero(gains > 0)
    orders = [gains] if is_order else [for_price(gains, prices), gains]
    lists = (
        in_turn(useful[np.argsort(-by[useful], kind="stable")], prices, allowance(budget)) for by in orders
    )
    return np.sort(np.array(max(lists, key=lambda groups: gains[groups].sum()), np.intp))

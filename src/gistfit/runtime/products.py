"""The small matrix products that numpy works out beside a graph."""

import numpy as np

from gistfit.runtime.pieces import Floats


def product(rows: Floats, weight: Floats) -> Floats:
    """Return `rows @ weight.T`, on this thread alone.

    With `@`, BLAS wakes a thread for each core, and those spin on while the graphs need the cores.
    """
    found: Floats = np.vecdot(rows[..., None, :], weight)
    return found

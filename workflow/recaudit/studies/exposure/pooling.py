"""Pools groups of users, so that fewer than MIN_GROUP cannot be had from the reported means by subtraction.

Hiding a small group is not enough: it is all users less the other groups, or a region less its one large country.
The check is exact for two groupings. Across more, it finds only users who are alike in all of them.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, hstack
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from recaudit.compute.stats import MIN_GROUP

POOL = 0


def pooled(groupings: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each grouping gives each user a code from 1. Here, those of the pooled groups are POOL.

    Earlier groupings keep more of their groups. There must be MIN_GROUP users in all.
    """
    reported: dict[str, np.ndarray] = {}
    for name, codes in groupings.items():
        codes = np.where(np.bincount(codes)[codes] < MIN_GROUP, POOL, codes)
        while (factors := _leak(codes, list(reported.values()))) is not None:
            # Two groups that the subtraction takes with different factors spoil it by becoming one.
            sizes = np.bincount(codes)
            useful = (sizes > 0) & (~np.isclose(factors, factors[POOL], atol=1e-6) | (sizes[POOL] == 0))
            candidates = np.flatnonzero(useful)
            codes[codes == candidates[sizes[candidates].argmin()]] = POOL
        reported[name] = codes
    return reported


def _leak(codes: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray | None:
    """The factor of each of these groups in a subtraction that leaves too few users, if there is one."""
    if (codes == codes[0]).all():
        return None
    for other in [np.zeros_like(codes), *earlier]:
        if (side := _small_cut(codes, other)) is not None:
            return side
    return _small_cell(codes, earlier) if len(earlier) > 1 else None


def _small_cut(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray | None:
    """Every leak between two groupings.

    Take groups as nodes, and each user as an edge between their two groups. Some groups of one grouping less some
    of the other leave just the users whose edges leave that set of nodes: a cut.
    """
    first = ours.max() + 1
    size = first + theirs.max() + 1
    edges = coo_array((np.ones(len(ours), np.int32), (ours, first + theirs)), shape=(size, size)).tocsr()
    graph = csr_array(edges + edges.T)
    part = connected_components(graph)[1]
    inseparable = connected_components(graph >= MIN_GROUP)[1]
    for sink in np.unique(inseparable, return_index=True)[1]:
        source = np.argmax(part == part[sink])
        if source != sink and (found := maximum_flow(graph, source, sink)).flow_value < MIN_GROUP:
            side = np.zeros(size)
            side[breadth_first_order(graph - found.flow > 0, source, return_predecessors=False)] = 1
            return side[:first]
    return None


def _small_cell(ours: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray | None:
    """Leaks, among any number of groupings, of a few users who are alike in all of them.

    Such a cell is a sum of groups, with some factors, exactly if its leverage in a regression on the groups is 1.
    """
    cells = pd.DataFrame(dict(enumerate([ours, *earlier]))).value_counts(sort=False)
    sizes, rows = cells.to_numpy(), np.arange(len(cells))
    codes = cells.index.to_frame().to_numpy().T
    design = hstack([csr_array((np.ones(len(rows)), (rows, column))) for column in codes], "csr")
    inverse = np.linalg.pinv((design.T @ (design * sizes[:, None])).toarray(), rtol=1e-11, hermitian=True)
    groups = design.indices.reshape(len(rows), -1)
    leverage = sizes * sum(inverse[group[:, None], groups].sum(axis=1) for group in groups.T)
    leaking = np.flatnonzero((sizes < MIN_GROUP) & (leverage > 1 - 1e-6))
    return inverse[groups[leaking[0]]].sum(axis=0)[: ours.max() + 1] if len(leaking) else None

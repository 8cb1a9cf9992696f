"""The conjugate-gradient ALS of Takács, Pilászy and Tikk (2011), step for step as `implicit` runs it.

A row x with confidences c solves (YᵀY + λI + Σ (c − 1) y yᵀ) x = Σ c y. Two short cuts are exact:

- Rotating X and Y alike changes neither the scores nor the CG iterates. In the eigenbasis of
  YᵀY + λI, that matrix is a diagonal, and the dense product of each step disappears.
- An entry with c = 1 adds nothing to the left side, so it is visited once instead of at each step.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recaudit.compute.kernel import inline, kernel
from recaudit.compute.simd import aligned_zeros, dot, lines_of, load, prefetch, store
from recaudit.compute.threads import balanced_blocks, blas, map_blocks, row_blocks

CG_STEPS = 3
CONVERGED = 1e-20  # implicit's bound on the squared residual
BYTES_AHEAD = 12288  # how far prefetching runs ahead of use
_ONE, _ZERO = np.float32(1), np.float32(0)

Lines = tuple[int, ...]
Row = Any  # a simd.Vector


def alternate(
    confidence: csr_array, users: np.ndarray, items: np.ndarray, regularization: float, iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """The user and item factors after `iterations` passes from these start values."""
    factors = users.shape[1]
    x, y = _padded(users), _padded(items)
    del users, items
    by_item = confidence.T.tocsr()
    user_blocks, item_blocks = balanced_blocks(confidence.indptr), balanced_blocks(by_item.indptr)
    products = gram(y)
    for _ in range(iterations):
        products = _half_step(confidence, user_blocks, x, y, products[:factors, :factors], regularization)
        products = _half_step(by_item, item_blocks, y, x, products[:factors, :factors], regularization)
    return x[:, :factors], y[:, :factors]


class FoldIn:
    """Solves users to convergence against fixed item factors."""

    def __init__(self, items: np.ndarray, regularization: float) -> None:
        values, vectors = eigenbasis(gram(items), regularization)
        # Whitened, the system is the identity plus one term per repeated item, which CG solves quickly.
        self.whiten = (vectors / np.sqrt(np.maximum(values, values.max() * 1e-7))).astype(np.float32)
        self.items = _padded(times(items, self.whiten))

    def __call__(self, confidence: csr_array) -> np.ndarray:
        factors = len(self.whiten)
        x = aligned_zeros(confidence.shape[0], factors)
        ones = np.ones((1, x.shape[1]), np.float32)
        map_blocks(
            lambda rows: _solve_block(confidence, rows, x[rows], self.items, ones, 4 * factors, 1e-12),
            balanced_blocks(confidence.indptr),
        )
        return times(x[:, :factors], self.whiten.T)


def gram(matrix: np.ndarray) -> np.ndarray:
    """MᵀM, summed over blocks in float64."""
    parts = map_blocks(lambda rows: matrix[rows].T @ matrix[rows], row_blocks(len(matrix), 8192))
    return np.add.reduce(parts, dtype=np.float64)


def times(matrix: np.ndarray, transform: np.ndarray) -> np.ndarray:
    result = np.empty((len(matrix), transform.shape[1]), np.float32)
    map_blocks(lambda rows: np.matmul(matrix[rows], transform, out=result[rows]), row_blocks(len(matrix), 4096))
    return result


def eigenbasis(products: np.ndarray, regularization: float) -> tuple[np.ndarray, np.ndarray]:
    if not np.isfinite(products).all():
        raise FloatingPointError("the factors overflowed")
    with blas().limit(limits=1):
        values, vectors = np.linalg.eigh(products)
    return np.maximum(values, 0) + regularization, vectors


def _padded(factors: np.ndarray) -> np.ndarray:
    padded = aligned_zeros(*factors.shape)
    padded[:, : factors.shape[1]] = factors
    return padded


def _half_step(
    confidence: csr_array,
    blocks: list[slice],
    x: np.ndarray,
    y: np.ndarray,
    products: np.ndarray,
    regularization: float,
) -> np.ndarray:
    """Update x in place, given YᵀY, and return XᵀX, which is summed while each block is in the cache."""
    factors, width = len(products), x.shape[1]
    rotation, diagonal = np.zeros((width, width), np.float32), np.zeros((1, width), np.float32)
    diagonal[0, :factors], rotation[:factors, :factors] = eigenbasis(products, regularization)

    def rotate(rows: slice) -> None:
        y[rows] = y[rows] @ rotation

    def solve(rows: slice) -> np.ndarray:
        block = x[rows]
        block[:] = block @ rotation
        _solve_block(confidence, rows, block, y, diagonal, CG_STEPS, 0.0)
        return block.T @ block

    map_blocks(rotate, row_blocks(len(y), 1024))
    return np.add.reduce(map_blocks(solve, blocks), dtype=np.float64)


def _solve_block(
    matrix: csr_array, rows: slice, x: np.ndarray, y: np.ndarray, diagonal: np.ndarray, steps: int, tol: float
) -> None:
    indptr = matrix.indptr[rows.start : rows.stop + 1]
    _solve_rows(indptr, matrix.indices, matrix.data, x, y, diagonal, steps, tol, lines_of(x))


@kernel
def _solve_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    confidence: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    diagonal: np.ndarray,
    steps: int,
    tolerance: float,
    lines: Lines,
) -> None:
    longest = 0
    for row in range(len(x)):
        longest = max(longest, indptr[row + 1] - indptr[row])
    heavy, excess = np.empty(longest + 1, np.uint32), np.empty(longest + 1, np.float32)
    d = load(diagonal, 0, lines)
    for row in range(len(x)):
        solution = load(x, row, lines)
        if indptr[row] == indptr[row + 1]:
            store(x, row, _ZERO * solution)
            continue
        pull, count = _first_visit(indptr[row], indptr[row + 1], indices, confidence, y, solution, heavy, excess, lines)
        residual = direction = pull - d * solution
        size = dot(residual, residual)
        enough = max(CONVERGED, tolerance * size)
        for _ in range(steps):
            if size < enough:
                break
            product = d * direction + _heavy_product(heavy, excess, count, y, direction, lines)
            step = size / dot(direction, product)
            solution = solution + step * direction
            residual = residual - step * product
            previous, size = size, dot(residual, residual)
            direction = residual + (size / previous) * direction
        store(x, row, solution)


@inline
def _first_visit(
    start: int,
    stop: int,
    indices: np.ndarray,
    confidence: np.ndarray,
    y: np.ndarray,
    x: Row,
    heavy: np.ndarray,
    excess: np.ndarray,
    lines: Lines,
) -> tuple[Row, int]:
    """Σ (c − (c − 1) y·x) y. On the way, entries with c ≠ 1 go to `heavy` and their c − 1 to `excess`.

    As in implicit, a negative c is a dislike with confidence |c|.
    """
    total, count = _ZERO * x, 0
    ahead, last = BYTES_AHEAD // (64 * len(lines)) + 2, len(indices) - 1
    for entry in range(start, stop):
        prefetch(y, indices[np.uint64(min(entry + ahead, last))], lines)
        column, c = indices[np.uint64(entry)], confidence[np.uint64(entry)]
        other, extra = load(y, column, lines), abs(c) - _ONE
        total = total + (max(c, _ZERO) - extra * dot(other, x)) * other
        heavy[np.uint64(count)], excess[np.uint64(count)] = column, extra
        count += extra != 0  # no branch, since the processor could not predict it
    return total, count


@inline
def _heavy_product(heavy: np.ndarray, excess: np.ndarray, count: int, y: np.ndarray, p: Row, lines: Lines) -> Row:
    """Σ (c − 1) (y·p) y. The rows of a short list are still in the cache from the first visit."""
    total = _ZERO * p
    ahead = BYTES_AHEAD // (64 * len(lines)) + 2
    fetch_until = count - ahead if count * len(lines) > 4096 else 0
    for entry in range(count):
        if entry < fetch_until:
            prefetch(y, heavy[np.uint64(entry + ahead)], lines)
        other = load(y, heavy[np.uint64(entry)], lines)
        total = total + (excess[np.uint64(entry)] * dot(other, p)) * other
    return total

"""Growing regression trees and dropping rows down them, compiled with Numba.

Three things make this fast on small tables and keep it O(n log n) on large ones:

- Predictors are ranked once. A node tallies its rows by rank and reads the ranks back in order
  from a bit set, so it never sorts.
- A bootstrap sample is a count for each row, so a row drawn three times is visited once.
- Nothing is allocated here, and the GIL is released, so the caller may use threads.

Indexes are unsigned wherever possible, since Numba checks each signed one for being negative.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numpy import uint64

from beltwise_ml.compiling import Function, cached, compiled
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.forest.layout import Router, Sample, Tally, Trees

LEAF = -1
_ONE = uint64(1)
_WORD_SHIFT = uint64(6)
_BIT_MASK = uint64(63)
_trailing_zeros: Any = numbers.trailing_zeros

_entry = cached(error_model="numpy", no_cfunc_wrapper=True)


def _inner(function: Function) -> Function:
    return compiled(function, forceinline=True)


@_entry
def grow_trees(
    sample: Sample,
    seeds: Integers,
    mtry: int,
    node_size: int,
    trees: Trees,
    router: Router,
    tally: Tally,
    out_of_bag_total: Floats,
    out_of_bag_count: Floats,
) -> int:
    """Grow one tree for each seed into `trees`. Returns how much of `trees.levels` is used."""
    n_levels = np.int64(0)
    for tree in range(len(seeds)):
        random = seeds[tree : tree + 1]
        n_in_bag = _bootstrap(sample, random, router, tally)
        first = trees.first_node[tree]
        n_nodes, n_levels = _grow(
            sample, random, mtry, node_size, trees, first, n_levels, router, tally
        )
        trees.first_node[tree + 1] = first + n_nodes
        for index in range(n_in_bag, len(sample.target)):
            out_of_bag_count[router.rows[index]] += 1
        router.start[0], router.end[0] = n_in_bag, len(sample.target)
        _add_tree(trees, tree, sample.columns, sample.is_category, router, out_of_bag_total)
    return int(n_levels)


@_entry
def add_predictions(
    trees: Trees, columns: Floats, is_category: Integers, router: Router, total: Floats
) -> None:
    """Add every tree's prediction of each row to `total`."""
    for tree in range(len(trees.first_node) - 1):
        for row in range(len(total)):
            router.rows[row] = row
        router.start[0], router.end[0] = 0, len(total)
        _add_tree(trees, tree, columns, is_category, router, total)


@_inner
def _draw(random: Integers, n: int) -> Any:
    """A whole number below n, by SplitMix64."""
    random[0] += uint64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return ((bits >> uint64(32)) * uint64(n)) >> uint64(32)


@_inner
def _bootstrap(sample: Sample, random: Integers, router: Router, tally: Tally) -> int:
    """Draw a sample, make it the root, and put the rows left out after it."""
    for unit in range(sample.n_units):
        tally.draws[unit] = 0
    for _ in range(sample.n_units):
        tally.draws[_draw(random, sample.n_units)] += 1
    n_in_bag, last_free = 0, len(sample.target) - 1
    weight = total = 0.0
    for row in range(len(sample.target)):
        draws = tally.draws[sample.unit[row]]
        tally.row_weight[row] = draws
        tally.row_total[row] = draws * sample.target[row]
        weight += draws
        total += tally.row_total[row]
        router.rows[n_in_bag] = router.rows[last_free] = row
        n_in_bag += draws > 0
        last_free -= draws == 0
    router.start[0], router.end[0] = 0, n_in_bag
    tally.node_weight[0], tally.node_total[0] = weight, total
    for predictor in range(len(tally.candidates)):
        tally.candidates[predictor] = predictor
    return n_in_bag


@_inner
def _grow(
    sample: Sample,
    random: Integers,
    mtry: int,
    node_size: int,
    trees: Trees,
    first: int,
    n_levels: Any,
    router: Router,
    tally: Tally,
) -> tuple[int, Any]:
    """Split nodes, breadth first, until none can be split."""
    node, n_nodes = 0, 1
    while node < n_nodes:
        weight, total = tally.node_weight[node], tally.node_total[node]
        predictor, value, left_weight, left_total = LEAF, total / weight, 0.0, 0.0
        best_gain = 0.0
        for tried in range(mtry if weight > node_size else 0):
            candidate = _next_candidate(tally.candidates, tried, random)
            n_present = _tally(sample, candidate, router, node, tally)
            gain, cut, cut_weight, cut_total = _best_cut(tally, n_present, weight, total)
            if gain <= best_gain:
                continue
            best_gain, predictor, left_weight, left_total = gain, candidate, cut_weight, cut_total
            if not sample.is_category[candidate]:
                value = _threshold(sample.distinct[candidate], tally.present, cut)
                continue
            # The lighter side is listed, so that a level not seen here follows the majority.
            value, listed = float(n_levels), tally.present[:cut]
            if 2 * left_weight > weight:
                listed = tally.present[cut:n_present]
                left_weight, left_total = weight - left_weight, total - left_total
            trees.levels[n_levels] = len(listed)
            for index in range(len(listed)):
                trees.levels[n_levels + 1 + index] = listed[index]
        trees.predictor[first + node], trees.value[first + node] = predictor, value
        trees.left_child[first + node] = n_nodes
        if predictor != LEAF:
            if max(left_weight, weight - left_weight) > node_size:
                _route(trees, first, node, sample.columns, sample.is_category, router)
            tally.node_weight[n_nodes], tally.node_total[n_nodes] = left_weight, left_total
            tally.node_weight[n_nodes + 1] = weight - left_weight
            tally.node_total[n_nodes + 1] = total - left_total
            n_nodes += 2
            if sample.is_category[predictor]:
                n_levels += 1 + trees.levels[n_levels]
        node += 1
    return n_nodes, n_levels


@_inner
def _next_candidate(candidates: Integers, tried: int, random: Integers) -> Any:
    """One step of a Fisher-Yates shuffle."""
    pick = uint64(tried) + _draw(random, len(candidates) - tried)
    candidates[tried], candidates[pick] = candidates[pick], candidates[tried]
    return candidates[tried]


@_inner
def _tally(sample: Sample, predictor: int, router: Router, node: int, tally: Tally) -> Any:
    """Total the node's rows by rank, and list the ranks present in the order to cut them."""
    ranks = sample.ranks[predictor]
    for index in range(router.start[node], router.end[node]):
        row = router.rows[index]
        rank = uint64(ranks[row])
        tally.rank_weight[rank] += tally.row_weight[row]
        tally.rank_total[rank] += tally.row_total[row]
        word = rank >> _WORD_SHIFT
        tally.rank_bits[word] |= _ONE << (rank & _BIT_MASK)
        tally.word_bits[word >> _WORD_SHIFT] |= _ONE << (word & _BIT_MASK)
    n_present = uint64(0)
    for block in range((sample.n_distinct[predictor] + 4095) >> 12):
        words, tally.word_bits[block] = tally.word_bits[block], 0
        while words:
            word = (uint64(block) << _WORD_SHIFT) + _trailing_zeros(words)
            words &= words - _ONE
            bits, tally.rank_bits[word] = tally.rank_bits[word], 0
            while bits:
                tally.present[n_present] = (word << _WORD_SHIFT) + _trailing_zeros(bits)
                bits &= bits - _ONE
                n_present += _ONE
    if sample.is_category[predictor]:
        _order_by_mean(tally, np.int64(n_present))
    return n_present


@_inner
def _order_by_mean(tally: Tally, n_present: Any) -> None:
    """Shell-sort the levels: the best subset is a cut of this order (Fisher 1958)."""
    present, total, weight = tally.present, tally.rank_total, tally.rank_weight
    gap = n_present
    while gap > 1:
        gap = gap * 5 // 11 if gap > 8 else 1
        for index in range(gap, n_present):
            level, place = present[index], index
            while place >= gap:
                before = present[place - gap]
                if total[before] * weight[level] <= total[level] * weight[before]:
                    break
                present[place] = before
                place -= gap
            present[place] = level


@_inner
def _best_cut(
    tally: Tally, n_present: int, weight: float, total: float
) -> tuple[float, Any, float, float]:
    """The cut of `present` that most lowers the sum of squares. Clears the tally as it goes."""
    mean = total / weight
    best_gain, best_cut = 0.0, uint64(0)
    left_weight = left_total = 0.0
    for index in range(n_present):
        rank = tally.present[index]
        tally.left_weight[index], tally.left_total[index] = left_weight, left_total
        # With nothing on the left this is NaN, which never wins.
        excess = left_total - left_weight * mean
        gain = excess * excess / (left_weight * (weight - left_weight))
        # An `if` here would often be mispredicted.
        best_cut = max(best_cut, index & -uint64(gain > best_gain))
        best_gain = gain if gain > best_gain else best_gain
        left_weight += tally.rank_weight[rank]
        left_total += tally.rank_total[rank]
        tally.rank_weight[rank] = tally.rank_total[rank] = 0.0
    return best_gain, np.int64(best_cut), tally.left_weight[best_cut], tally.left_total[best_cut]


@_inner
def _threshold(distinct: Floats, present: Integers, cut: int) -> Any:
    below, above = distinct[present[cut - 1]], distinct[present[cut]]
    middle = below / 2 + above / 2
    return middle if middle < above else below


@_inner
def _route(
    trees: Trees, first: int, node: int, columns: Floats, is_category: Integers, router: Router
) -> None:
    """Share the node's rows between its children."""
    predictor, value = trees.predictor[first + node], trees.value[first + node]
    column, rows = columns[predictor], router.rows
    start, end = router.start[node], router.end[node]
    half = uint64(len(rows) // 2)
    low = start + half if start < half else start - half
    middle, high = low, low + (end - start)
    # Each row is written to both ends and kept at one, which spares an unpredictable branch.
    last = high - _ONE
    if is_category[predictor]:
        listed = trees.levels[int(value) + 1 : int(value) + 1 + trees.levels[int(value)]]
        for level in listed:
            router.goes_left[level] = 1
        for index in range(start, end):
            row = rows[middle] = rows[last] = rows[index]
            goes_left = router.goes_left[np.uint32(column[row])]
            middle, last = middle + goes_left, last + goes_left - _ONE
        for level in listed:
            router.goes_left[level] = 0
    else:
        for index in range(start, end):
            row = rows[middle] = rows[last] = rows[index]
            goes_left = uint64(column[row] <= value)
            middle, last = middle + goes_left, last + goes_left - _ONE
    left = trees.left_child[first + node]
    router.start[left], router.end[left] = low, middle
    router.start[left + 1], router.end[left + 1] = middle, high


@_inner
def _add_tree(
    trees: Trees, tree: int, columns: Floats, is_category: Integers, router: Router, total: Floats
) -> None:
    """Drop the rows at the router's root down one tree, and add their leaves' means to `total`."""
    first = trees.first_node[tree]
    for node in range(trees.first_node[tree + 1] - first):
        if trees.predictor[first + node] != LEAF:
            _route(trees, first, node, columns, is_category, router)
        else:
            for index in range(router.start[node], router.end[node]):
                total[router.rows[index]] += trees.value[first + node]

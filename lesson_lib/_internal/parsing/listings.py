"""Turn a list of outcomes, which tables and rules both give, into a model's arrays.

States may differ widely in their numbers of actions. So the sums are made for the pairs that exist,
and only then spread over the S x A arrays.
"""

from typing import NamedTuple

import numpy as np

from lesson_lib._internal.names import Names
from lesson_lib._internal.outcomes import TableOutcomes
from lesson_lib._internal.parsing import validation
from lesson_lib._internal.parsing.tidying import Parsed, end_at_terminals, zero_if_cancelled
from lesson_lib._internal.storage import Flags, Floats, Integers, assemble

MISSING = (
    f"outcome, check that each is in the order {validation.OUTCOME} or, with four fields, "
    "(probability, next_state, reward, terminated), and leave out an action that is not on offer."
)


class Listing(NamedTuple):
    """The outcomes of every state-action pair, one pair after another. None has probability 0."""

    rows: Integers  # s*A + a, for each pair
    counts: Integers  # how many outcomes each pair has
    probability: Floats
    successor: Integers  # -1 where the episode ends in no state
    reward: Floats
    terminated: Flags

    def in_order(self) -> "Listing":
        """The same listing, with its pairs in the order of their rows."""
        if (self.rows[1:] > self.rows[:-1]).all():
            return self
        order = np.argsort(self.rows, kind="stable")
        counts = self.counts[order]
        moves = self.counts.cumsum()[order] - counts.cumsum()
        places = moves.repeat(counts) + np.arange(len(self.probability))
        return Listing(self.rows[order], counts, *(field[places] for field in self[2:]))


def from_listing(listing: Listing, n_actions: int, names: Names) -> Parsed:
    """Check the outcomes, and add them up."""
    rows, counts, p, successor, reward, terminated = listing = listing.in_order()
    shape = len(names.states), n_actions
    pair = np.arange(len(rows)).repeat(counts)

    def sums(terms: Floats) -> Floats:
        return np.bincount(pair, terms, len(rows)).astype(float, copy=False)

    def spread(numbers: Floats | Integers | bool, kind: type) -> np.ndarray:
        table: np.ndarray = np.zeros(shape, dtype=kind)
        table.ravel()[rows] = numbers
        return table

    def place(i: int) -> str:
        return names.pair(*divmod(rows[i], n_actions))

    validation.check_probabilities(p, lambda i: place(pair[i]))
    validation.check_totals(total := sums(p), place, MISSING)
    validation.check_rewards(np.isfinite(reward), lambda i: place(pair[i]))
    if (total != 1).any():
        p = p / total[pair]
    terms = p * reward
    mean, size = sums(terms), sums(np.abs(terms, out=terms))
    R = spread(zero_if_cancelled(mean, size, counts), float)
    allowed = spread(True, bool)
    ends = spread(np.bincount(pair[terminated], p[terminated], len(rows)), float)
    starts = np.zeros(allowed.size + 1, dtype=np.int32)
    starts[1:][rows] = counts
    starts.cumsum(out=starts)
    P = assemble(starts.copy(), successor.clip(min=0), np.where(terminated, 0.0, p), shape[0])
    end_at_terminals(P, spread(size, float), allowed, ends)  # a fair bet is not nothing
    outcomes = TableOutcomes(starts, p, successor, reward, terminated)
    return Parsed((P, R, allowed, ends), {"outcomes": outcomes, "names": names})

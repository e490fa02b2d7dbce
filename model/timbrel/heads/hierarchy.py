"""Binary trees over classes: written by the user, or grown from confusions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from timbrel.arithmetic import Floats
from timbrel.errors import TimbrelError

Tree = Any
"""A class, or a tuple of two trees."""

_TOKEN = re.compile(r'\s*("[^"]*"|[(),]|[^(),]+)')
_FORM = "write it in nested pairs, like ((angry, happy), (neutral, sad))"


def leaves(tree: Tree) -> list[Any]:
    """The classes from left to right."""
    return [leaf for side in tree for leaf in leaves(side)] if isinstance(tree, tuple) else [tree]


def forks(tree: Tree) -> Iterator[tuple[list[Any], list[Any]]]:
    """The classes on either side of each node, from the root down."""
    if isinstance(tree, tuple):
        left, right = tree
        yield leaves(left), leaves(right)
        yield from forks(left)
        yield from forks(right)


def parse_tree(text: str, labels: Sequence[str]) -> Tree:
    """A tree of indices into `labels`. A name that holds a comma or a bracket is in quotes."""
    index = {label.casefold(): n for n, label in enumerate(labels)}
    stack: list[Any] = []
    for token in _TOKEN.findall(text.strip()):
        if token == ")":
            match stack[-4:]:
                case ["(", int() | tuple() as left, ",", int() | tuple() as right]:
                    stack[-4:] = [(left, right)]
                case _:
                    raise TimbrelError(f"the tree {text!r} is malformed; {_FORM}")
        elif token in ("(", ","):
            stack.append(token)
        elif (name := " ".join(token.strip().strip('"').split())).casefold() in index:
            stack.append(index[name.casefold()])
        else:
            raise TimbrelError(f"the tree names {name!r}, but the labels are {', '.join(labels)}")
    if len(stack) != 1 or not isinstance(stack[0], tuple):
        raise TimbrelError(f"the tree {text!r} is malformed; {_FORM}")
    times = Counter(leaves(stack[0]))
    for n, label in enumerate(labels):
        if times[n] != 1:
            raise TimbrelError(f"the tree must name {label!r} once, not {times[n]} times")
    return stack[0]


def grow_tree(classes: Sequence[Any], confusion: Floats, high: Sequence[bool | None]) -> Tree:
    """Join the most confused classes first, and those of high and of low arousal last.

    `confusion` [true, predicted] holds shares. A class whose arousal is None may join either side.
    """
    arousal = np.array([0 if level is None else 1 if level else -1 for level in high])
    # The penalty outweighs any confusion, even when it is averaged over two whole clusters.
    distance = (
        2 - confusion - confusion.T + 2 * len(classes) ** 2 * (np.outer(arousal, arousal) < 0)
    )
    trees = list(classes)
    for left, right, *_ in linkage(squareform(distance, checks=False), "average"):
        trees.append((trees[int(left)], trees[int(right)]))
    return trees[-1]

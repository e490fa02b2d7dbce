"""Writing an ONNX graph as Python expressions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

_END = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Tensor:
    """A value in a graph. A number or an array beside it becomes a constant of its type."""

    graph: "Graph"
    name: str
    dtype: np.dtype[Any]
    __array_ufunc__ = None  # NumPy then leaves `array @ tensor` to this class.

    def like(self, other: "Operand") -> "Tensor":
        """A tensor as it is, or a constant of this one's type."""
        return other if isinstance(other, Tensor) else self.graph.constant(other, self.dtype)

    def apply(
        self, kind: str, *inputs: "Operand", dtype: DTypeLike | None = None, **fields: Any
    ) -> "Tensor":
        """An operator with this as its first input. Constant inputs are int64: axes or indices."""
        rest = (x if isinstance(x, Tensor) else self.graph.constant(x, np.int64) for x in inputs)
        return self.graph.node(kind, [self, *rest], [dtype or self.dtype], **fields)[0]

    def cast(self, dtype: DTypeLike) -> "Tensor":
        """As another type."""
        if self.dtype == dtype:
            return self
        return self.apply("Cast", dtype=dtype, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def where(self, chosen: "Tensor", otherwise: "Operand") -> "Tensor":
        """`chosen` where this is true."""
        return self.apply("Where", chosen, chosen.like(otherwise), dtype=chosen.dtype)

    # onnxruntime 1.22 gets int64 Min, Max and Clip wrong past 2**31. Less and Where are exact.
    def at_least(self, least: "Operand") -> "Tensor":
        """The greater of each element and `least`."""
        return (self > least).where(self, least)

    def at_most(self, most: "Operand") -> "Tensor":
        """The lesser of each element and `most`."""
        return (self < most).where(self, most)

    def clip(self, least: int, most: int) -> "Tensor":
        """One node in place of four. Exact for integers below 2**31."""
        return self.apply("Clip", self.like(least), self.like(most))

    def sum(self, axis: int = 0) -> "Tensor":
        """Exact for integers below 2**53."""
        return self.apply("ReduceSum", [axis], keepdims=0)

    def max(self, axis: int = 0) -> "Tensor":
        """Exact for integers below 2**31."""
        return self.apply("ReduceMax", [axis], keepdims=0)

    def argmax(self, axis: int = 0) -> "Tensor":
        """The first index of the greatest element."""
        return self.apply("ArgMax", dtype=np.int64, axis=axis, keepdims=0)

    def reshape(self, *shape: int) -> "Tensor":
        """With another shape; -1 stands for what is left."""
        return self.apply("Reshape", shape)

    def __getitem__(self, index: "slice | Operand") -> "Tensor":
        """A slice of the first axis, or its elements at some indices."""
        if not isinstance(index, slice):
            return self.apply("Gather", index)
        ends = index.start or 0, _END if index.stop is None else index.stop
        start, stop = (end.reshape(1) if isinstance(end, Tensor) else [end] for end in ends)
        return self.apply("Slice", start, stop)

    def __add__(self, other: "Operand") -> "Tensor":
        return self.apply("Add", self.like(other))

    def __sub__(self, other: "Operand") -> "Tensor":
        return self.apply("Sub", self.like(other))

    def __rsub__(self, other: ArrayLike) -> "Tensor":
        return self.like(other) - self

    def __mul__(self, other: "Operand") -> "Tensor":
        return self.apply("Mul", self.like(other))

    def __truediv__(self, other: "Operand") -> "Tensor":
        """Integers are rounded toward zero."""
        return self.apply("Div", self.like(other))

    def __mod__(self, other: "Operand") -> "Tensor":
        return self.apply("Mod", self.like(other))

    def __matmul__(self, other: "Operand") -> "Tensor":
        return self.apply("MatMul", self.like(other))

    def __rmatmul__(self, other: ArrayLike) -> "Tensor":
        return self.like(other) @ self

    def __abs__(self) -> "Tensor":
        return self.apply("Abs")

    def __lt__(self, other: "Operand") -> "Tensor":
        return self.apply("Less", self.like(other), dtype=bool)

    def __gt__(self, other: "Operand") -> "Tensor":
        return self.like(other) < self

    def __ge__(self, other: "Operand") -> "Tensor":
        return (self < other).apply("Not")

    def __and__(self, other: "Operand") -> "Tensor":
        return self.apply("And" if self.dtype == bool else "BitwiseAnd", self.like(other))

    def equals(self, other: "Operand") -> "Tensor":
        """Where the two are equal."""
        return self.apply("Equal", self.like(other), dtype=bool)


Operand = Tensor | ArrayLike
Tensors = Sequence[Tensor]


def concat(parts: Tensors, axis: int = 0) -> Tensor:
    """Join along an axis."""
    return parts[0].apply("Concat", *parts[1:], axis=axis)


def stack(parts: Tensors, axis: int = 0) -> Tensor:
    """Join along a new axis."""
    return concat([part.apply("Unsqueeze", [axis]) for part in parts], axis)


def describe(tensor: Tensor, shape: Sequence[int | str] | None = None) -> onnx.ValueInfoProto:
    """A tensor as an input or an output of a graph."""
    kind = helper.np_dtype_to_tensor_dtype(tensor.dtype)
    return helper.make_tensor_value_info(tensor.name, kind, shape)


@dataclass
class _Scope:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    initializers: list[onnx.TensorProto] = field(default_factory=list)
    constants: dict[tuple[object, ...], Tensor] = field(default_factory=dict)


class Graph:
    """Collects nodes, for the main graph or for the body of the loop or branch being written."""

    def __init__(self) -> None:
        self._scopes = [_Scope()]
        self._numbers = count()

    def _tensor(self, kind: str, dtype: DTypeLike) -> Tensor:
        return Tensor(self, f"{kind}{next(self._numbers)}", np.dtype(dtype))

    def node(
        self, kind: str, inputs: Tensors, dtypes: Sequence[DTypeLike], **fields: Any
    ) -> Tensors:
        """Add an operator with an output of each type."""
        outputs = [self._tensor(kind, dtype) for dtype in dtypes]
        names = ([tensor.name for tensor in tensors] for tensors in (inputs, outputs))
        self._scopes[-1].nodes.append(helper.make_node(kind, next(names), next(names), **fields))
        return outputs

    def constant(self, values: ArrayLike, dtype: DTypeLike) -> Tensor:
        """Equal constants are stored once, and words as words."""
        scope, array = self._scopes[-1], np.asarray(values, dtype)
        key = array.dtype, array.shape, array.tobytes()
        if key not in scope.constants:
            words = array.dtype == np.int64 and array.size > 32 and np.all(array == np.int16(array))
            stored = array.astype(np.int16) if words else array
            tensor = self._tensor("Constant", stored.dtype)
            scope.initializers.append(numpy_helper.from_array(stored, tensor.name))
            scope.constants[key] = tensor.cast(dtype)
        return scope.constants[key]

    def close(
        self, name: str, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]
    ) -> onnx.GraphProto:
        """End the innermost graph."""
        scope = self._scopes.pop()
        return helper.make_graph(scope.nodes, name, inputs, outputs, scope.initializers)

    def rename(self, tensor: Tensor, name: str) -> Tensor:
        """A copy with the name of an output."""
        self._scopes[-1].nodes.append(helper.make_node("Identity", [tensor.name], [name]))
        return Tensor(self, name, tensor.dtype)

    def _body(
        self, name: str, write: Callable[[], Tensors], inputs: list[onnx.ValueInfoProto]
    ) -> tuple[onnx.GraphProto, list[np.dtype[Any]]]:
        self._scopes.append(_Scope())
        # A body's outputs must be distinct values of its own.
        outputs = [tensor.apply("Identity") for tensor in write()]
        body = self.close(name, inputs, [describe(tensor) for tensor in outputs])
        return body, [tensor.dtype for tensor in outputs]

    def loop(
        self, name: str, times: Tensor, step: Callable[..., Tensors], *state: Tensor
    ) -> Tensors:
        """Repeat `step(index, *state)`, which returns the next state and then values to stack."""
        index, going = self._tensor("index", np.int64), self._tensor("going", bool)
        carried = [self._tensor("state", tensor.dtype) for tensor in state]
        inputs = [describe(index, []), describe(going, []), *map(describe, carried)]
        body, dtypes = self._body(name, lambda: [going, *step(index, *carried)], inputs)
        return self.node("Loop", [times, self.constant(True, bool), *state], dtypes[1:], body=body)

    def branch(
        self, name: str, condition: Tensor, then: Callable[[], Tensors], otherwise: Tensors
    ) -> Tensors:
        """What `then` computes if the condition holds."""
        taken, dtypes = self._body(name, then, [])
        skipped, _ = self._body(f"not_{name}", lambda: otherwise, [])
        return self.node("If", [condition], dtypes, then_branch=taken, else_branch=skipped)

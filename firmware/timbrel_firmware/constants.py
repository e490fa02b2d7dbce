"""A model's operations and tables as the initialisers of C data."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.program import operations as op

LANES = 4
"""The runtime multiplies this many weights at a time, so rows are padded to a multiple."""

Fields = dict[str, int | str]


class Array(NamedTuple):
    """A constant array of C."""

    name: str
    values: Ints


class Constants:
    """Collects the arrays that operations point to. Equal arrays are stored once."""

    def __init__(self) -> None:
        self._arrays: dict[tuple[str, bytes], Array] = {}

    @property
    def arrays(self) -> list[Array]:
        """In the order of their first use."""
        return list(self._arrays.values())

    def array(self, role: str, values: ArrayLike, dtype: DTypeLike = np.int16) -> str:
        """The name of an array that holds `values`."""
        flat = np.ravel(values).astype(dtype)
        new = Array(f"{role}_{len(self._arrays)}", flat)
        return self._arrays.setdefault((flat.dtype.name, flat.tobytes()), new).name

    def operation(self, operation: op.Operation, packed_bits: int | None) -> Fields:
        """The fields of a `timbrel_operation`. Given `packed_bits`, a dense layer is packed."""
        kind = re.sub(r"(?=[A-Z])", "_", type(operation).__name__).lower()
        fields = {"kind": f"timbrel{kind}", **vars(operation)}
        match operation:
            case op.Mix(to, count, a, (1,), _, 0, False):
                fields = {"kind": "timbrel_copy", "to": to, "count": count, "a": a}
            case op.Mix(taps=(tap,)):
                return self.operation(replace(operation, taps=(tap, 0), stride=0), packed_bits)
            case op.Mix(taps=taps):
                fields["kind"] = "timbrel_mix_two" if len(taps) == 2 else "timbrel_mix"
                fields |= {"inputs": len(taps), "weights": self.array("taps", fields.pop("taps"))}
            case op.Lookup():
                fields["weights"] = self.array(
                    "table", [fields.pop("values"), fields.pop("slopes")]
                )
            case op.Count():
                fields["outputs"] = fields.pop("words")
            case op.Grouped(biases=biases):
                weights = fields.pop("weights")
                _, fields["outputs"], fields["inputs"] = weights.shape
                fields["biases"] = self.array("biases", biases, np.int32)
                if packed_bits and isinstance(operation, op.Dense):
                    fields["kind"] = "timbrel_packed_dense"
                    fields["packed"] = self.array("packed", pack(weights, packed_bits), np.uint8)
                    fields["packed_bits"] = packed_bits
                else:
                    padded = np.pad(weights, [(0, 0), (0, 0), (0, -weights.shape[2] % LANES)])
                    fields["weights"] = self.array("weights", padded)
        return {
            name: value if isinstance(value, str) else int(value)
            for name, value in fields.items()
            if value
        }


def pack(weights: Ints, bits: int) -> Ints:
    """Each row of weights as bytes, `bits` to a weight, lowest bit first."""
    digits = weights[..., None] >> np.arange(bits) & 1
    return np.packbits(digits.reshape(*weights.shape[:-1], -1), axis=-1, bitorder="little")


def string_literal(text: str) -> str:
    """UTF-8, with an escape for every byte that could end the string or form a trigraph."""
    if "\0" in text:
        raise TimbrelError(f"a C string cannot hold the NUL in {text!r}; rename that label")
    data = text.encode(errors="backslashreplace")
    escaped = re.sub(rb"[^\w ,.+-]", lambda byte: b"\\%03o" % ord(byte[0]), data)
    return f'"{escaped.decode()}"'

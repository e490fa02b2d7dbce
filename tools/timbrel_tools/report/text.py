"""A comparison's figures in words, as the terminal and the page both show them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from timbrel.arithmetic import WORD_BITS
from timbrel_tools.report.cost import MEMORIES

_TERMINAL_FLIPS = 10


@dataclass(frozen=True)
class Wording:
    """Of the summary that `report.page.write_report` returns."""

    summary: Mapping[str, Any]

    @property
    def figure(self) -> str:
        """`ua`, or `cor` for a regression."""
        return "ua" if "fixed_ua" in self.summary else "cor"

    def score(self, value: float) -> str:
        """A percentage, or a correlation."""
        return f"{value:z.2f}" if self.figure == "ua" else f"{value:z.4f}"

    def headline(self) -> dict[str, tuple[str, str]]:
        """Each main figure, and a remark on it."""
        summary, figure = self.summary, self.figure
        rows = {}
        for name, key in ("float", f"float_{figure}"), ("fixed", f"fixed_{figure}"), ("drop",) * 2:
            ends = " to ".join(map(self.score, summary[f"{name}_interval"] or ()))
            heading = name if name == "drop" else f"{name} {figure.upper()}"
            rows[heading] = self.score(summary[key]), ends and f"95%: {ends}"
        if summary["agreement"] is not None:
            flips = f"{len(summary['flips'])} of {summary['clips']} flip"
            rows["same label"] = f"{summary['agreement']:.1f}%", flips
        if summary["codeword_agreement"] is not None:
            rows["same codeword"] = f"{summary['codeword_agreement']:.1f}%", ""
        rows["MFCC SNR"] = _decibels(summary["mfcc_snr_db"]), ""
        return rows

    def stages(self) -> dict[str, dict[str, str]]:
        """A row for each stage."""
        return {
            name: {
                "kind": stage["kind"],
                "format": f"{stage['columns']} x {WORD_BITS} bits",
                "step": " to ".join(dict.fromkeys(map(_power, stage["steps"]))),
                "range used": f"{stage['range_used']:.0f}%",
                "saturations": f"{stage['saturations']:,}",
                "SNR so far": _closeness(stage["snr_db"], stage["agreement"]),
                "SNR alone": _closeness(stage["own_snr_db"], stage["own_agreement"]),
                f"{self.figure.upper()} alone": self.score(stage[f"own_{self.figure}"]),
            }
            for name, stage in self.summary["stages"].items()
        }

    def loses(self, stage: str) -> bool:
        """Whether this stage alone lowers the main figure, by enough to show."""
        exact = self.summary[f"float_{self.figure}"]
        own = self.summary["stages"][stage][f"own_{self.figure}"]
        return own < exact and self.score(own) != self.score(exact)

    def cost(self) -> dict[str, str]:
        """Memory, cycles and the build."""
        cycles, build = self.summary["cycles"], self.summary["build"]
        rows = {"weight width": f"{self.summary['weight_bits']} bits"}
        for name, size in self.summary["memory_bytes"].items():
            rows[MEMORIES[name]] = f"{size:,} bytes" if size else "too large"
        rows["cycles a frame"] = f"{cycles['frame']:,}"
        rows["cycles to the result"] = f"{cycles['latency']:,}"
        if build is None:
            return rows | {"cells and Fmax": "after timbrel build"}
        return rows | {
            "board": build["board"],
            "cells": f"{build['cells']:,}",
            "DSPs, block RAMs": f"{build['dsp']}, {build['bram']}",
            "Fmax": f"{build['fmax_mhz']:.1f} MHz, for a clock of {build['clock_mhz']:g}",
        }

    def flips(self) -> list[dict[str, str]]:
        """A row for each clip whose label flips."""
        return [
            {
                "clip": flip["path"] + f" at {flip['start']:g} s" * bool(flip["start"]),
                "truth": flip["truth"],
                **{name: _said(flip[name], flip[f"{name}_score"]) for name in ("float", "fixed")},
            }
            for flip in self.summary["flips"]
        ]

    def flip_lines(self) -> list[str]:
        """The first few flips."""
        flips = self.flips()
        lines = ["{clip} ({truth}): {float} -> {fixed}".format_map(flip) for flip in flips]
        more = len(lines) - _TERMINAL_FLIPS
        return lines[:_TERMINAL_FLIPS] + [f"and {more} more"] * (more > 0)


def _said(label: str, score: float | None) -> str:
    return label if score is None else f"{label} {score:.2f}"


def _decibels(snr: float | None) -> str:
    return "exact" if snr is None else f"{snr:z.1f} dB"


def _closeness(snr: float | None, agreement: float | None) -> str:
    return _decibels(snr) if agreement is None else f"{agreement:.1f}% same"


def _power(step: float) -> str:
    return f"2^{round(math.log2(step), 1):zg}"

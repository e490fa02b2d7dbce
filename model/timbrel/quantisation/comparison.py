"""What did quantisation cost, and where? A model's float and fixed point on the same clips."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from timbrel.adaptation import labelled
from timbrel.audio import split_turns
from timbrel.data.clip import Clip
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import read_turns
from timbrel.errors import TimbrelError
from timbrel.evaluation.recording import Recording, recordings
from timbrel.evaluation.report import Case, Evaluation
from timbrel.evaluation.trials import PLAIN, Condition, Outcome, gather
from timbrel.model import Model
from timbrel.prediction import Result
from timbrel.quantisation.stages import StageMeter
from timbrel.stages.codebooks import Codebooks
from timbrel.training import with_truth

_CLIPS_PER_MESSAGE = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The predictions in each arithmetic, and what was measured at each stage."""

    model: Model
    fixed: Evaluation
    meter: StageMeter
    left_out: int
    """Clips whose label the model does not have."""

    def summary(self) -> dict[str, Any]:
        """All the figures, as JSON values. A regression has `cor` wherever classes have `ua`."""
        exact, figure = replace(self.fixed, headline=PLAIN.in_float), self.fixed.figure
        ours, theirs, gap = self.fixed.summary(), exact.summary(), exact.against(self.fixed)
        stages = {
            name: self.meter.summary(name) | {f"own_{figure}": self.fixed.score(_only(name))}
            for name in self.meter.steps
        }
        books = [each.name for each in self.model.network.stages if isinstance(each, Codebooks)]
        return {
            **{name: ours[name] for name in ("recipe", "clips", "speakers", "unlabelled")},
            "weight_bits": self.model.network.weight_bits,
            "notices": list(self._notices()),
            "training_speakers": self._training_speakers(),
            f"float_{figure}": theirs[figure],
            "float_interval": theirs["interval"],
            f"fixed_{figure}": ours[figure],
            "fixed_interval": ours["interval"],
            "drop": gap["lead"],
            "drop_interval": gap["interval"],
            "agreement": ours.get("agreement"),
            "codeword_agreement": stages[books[0]]["agreement"] if books else None,
            "mfcc_snr_db": self.meter.cepstra.snr_db,
            "saturations": self.meter.saturations.total(),
            "stages": stages,
            "float_confusion": theirs.get("confusion"),
            "fixed_confusion": ours.get("confusion"),
            "flips": list(self._flips()),
        }

    def _training_speakers(self) -> list[str]:
        known = {name.casefold() for name in self.model.training.get("speakers", ())}
        speakers = {case.clip.speaker for case in self.fixed.cases}
        return sorted(name for name in speakers if name.casefold() in known)

    def _notices(self) -> Iterator[str]:
        if heard := self._training_speakers():
            yield (
                f"the model was trained on speakers named {', '.join(heard)}; if these are the "
                "same people, the accuracies flatter it and may hide a drop"
            )
        elif not (
            self.model.training.get("speakers")
            and all(case.clip.speaker for case in self.fixed.cases)
        ):
            yield "not every speaker is named, so the model may have been trained on these ones"
        if self.left_out:
            yield f"{self.left_out} clips are left out, as the model does not have their labels"

    def _flips(self) -> Iterator[dict[str, Any]]:
        made = self.fixed.predictions
        for case, exact, fixed in zip(
            self.fixed.cases, made[PLAIN.in_float], made[PLAIN], strict=True
        ):
            if exact.label != fixed.label:
                clip = case.clip
                flip = {"path": str(clip.path), "start": clip.start, "truth": case.truth}
                for name, said in {"float": exact, "fixed": fixed}.items():
                    flip[name] = said.label or f"({said.status})"
                    flip[f"{name}_score"] = said.scores.get(said.label or "")
                yield flip


def compare(model: Model, data: Data) -> Comparison:
    """Run labelled speech in float, in fixed point, and with each stage alone in fixed point."""
    clips = load_clips(data)
    heard, meter = recordings(read_turns(_answerable(clips, model))), StageMeter(model)
    with threadpool_limits(1):
        predictions = gather(_outcomes(model, heard, meter), heard)
    cases = [Case(each.clip, "", each.seconds, model.target.truth(each.clip)) for each in heard]
    evaluation = Evaluation(model.settings, cases, predictions)
    return Comparison(model, evaluation, meter, len(clips) - len(cases))


def _answerable(clips: Sequence[Clip], model: Model) -> list[Clip]:
    kept = with_truth(clips, model.target)
    if model.target.kind == "label":
        kept = labelled(kept, model.labels)
    if not kept:
        raise TimbrelError(f"no clip has one of the model's labels: {', '.join(model.labels)}")
    return kept


def _only(stage: str) -> Condition:
    return Condition("only", stage)


def _outcomes(model: Model, heard: Sequence[Recording], meter: StageMeter) -> Iterator[Outcome]:
    for done, recording in enumerate(heard):
        if not done % _CLIPS_PER_MESSAGE:
            log.info("Comparing clip %d of %d", done + 1, len(heard))
        results: dict[Condition, list[Result]] = defaultdict(list)
        pieces = split_turns(recording.clip.samples())
        for turn, samples in zip(recording.turns, pieces, strict=True):
            fixed = model.golden_from_frames(turn.frames, turn.speech)
            exact = model.reference(samples)
            results[PLAIN].append(fixed.result)
            results[PLAIN.in_float].append(exact.result)
            for name, result in meter.measure(fixed, exact).items():
                results[_only(name)].append(result)
        for condition, its_results in results.items():
            yield condition, recording, model.prediction(its_results)

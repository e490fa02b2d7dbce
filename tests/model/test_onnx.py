import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from random_models import extreme_signals, small_model, voice

import timbrel
from timbrel.arithmetic import narrow
from timbrel.audio import FULL_SCALE, read_audio
from timbrel.frontend.definition import FRAME, HOP, RATE, STEPS
from timbrel.frontend.gate import Status
from timbrel.frontend.reference import float_frames as reference_frames
from timbrel.onnx.export import export_onnx, float_graph, integer_graph
from timbrel.onnx.float_frontend import float_frames
from timbrel.onnx.graph import Graph, Tensor, describe
from timbrel.onnx.machine import Machine
from timbrel.program import operations as op
from timbrel.recipes import RECIPES

LABELS = 'a,"b"', "Ärger\n怒り", "\0\\\udc80"


def session(proto):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def run(loaded, samples):
    names = [output.name for output in loaded.get_outputs()]
    return dict(zip(names, loaded.run(None, {"samples": samples}), strict=True))


def session_of(given, *outputs):
    closed = given.graph.close("part", [describe(given)], [describe(each) for each in outputs])
    opsets = [onnx.helper.make_opsetid("", 18)]
    return session(onnx.helper.make_model(closed, ir_version=8, opset_imports=opsets))


def metadata(proto):
    return {entry.key: json.loads(entry.value) for entry in proto.metadata_props}


def graphs(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs(attribute.g)


def test_both_files_are_standard_and_carry_their_labels(toy_model, tmp_path, capfd):
    paths = export_onnx(replace(toy_model, labels=LABELS), tmp_path)
    assert [path.name for path in paths] == ["timbrel_integer.onnx", "timbrel_float.onnx"]
    for proto in map(onnx.load, paths):
        onnx.checker.check_model(proto, full_check=True)
        assert {node.domain for graph in graphs(proto.graph) for node in graph.node} == {""}
        assert metadata(proto)["labels"] == list(LABELS)
        assert metadata(proto)["sample_rate"] == RATE
        session(proto)
    assert capfd.readouterr().err == ""


def test_the_integer_graph_holds_no_float(toy_model):
    proto = onnx.shape_inference.infer_shapes(integer_graph(toy_model), strict_mode=True)
    kinds = {
        v.type.tensor_type.elem_type for graph in graphs(proto.graph) for v in graph.value_info
    }
    assert {onnx.helper.tensor_dtype_to_np_dtype(kind).kind for kind in kinds} == {"i", "b"}


def test_a_frame_of_the_shipped_model_takes_few_nodes():
    every = graphs(integer_graph(timbrel.load("emodb")).graph)
    (speech,) = (graph for graph in every if graph.name == "speech")
    assert len(speech.node) < 4 * len(timbrel.load("emodb").program.each_speech)


@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("taps", [(32767, 32767), (32767,) * 3, (-32768,) * 2, (-32768,) * 16])
def test_sums_on_either_side_of_32_bits_saturate(taps, relu):
    words = np.array([-32768, -21846, -1, 0, 1, 21846, 32767])
    given = Tensor(Graph(), "samples", np.dtype(np.int64))
    machine = Machine(given, given.like([0]), given.like(0))
    vector, _, saturations = machine.run([op.Mix(0, len(words), 0, taps, relu=relu)])
    ours = session_of(given, vector, saturations).run(None, {"samples": words})
    expected, count = narrow(sum(taps) * words[None], 0, relu)
    assert (ours[0].tolist(), ours[1]) == (expected[0].tolist(), count)


def test_a_regression_says_how_its_logit_reads(toy_manifest):
    model = small_model(toy_manifest, "vq", target="pitch")
    proto = integer_graph(model)
    logit, facts = run(session(proto), voice())["logits"][0, 0], metadata(proto)
    expected = model.prediction([model.golden(voice()).result]).value
    assert facts["value_offset"] + facts["value_step"] * logit == pytest.approx(expected)


def test_the_float_front_end_is_the_reference():
    raw = Tensor(Graph(), "samples", np.dtype(np.float32))
    loaded = session_of(raw, float_frames(raw))
    for name in ("voice", "quiet voice", "clipped voice", "voice on an offset", "silence"):
        samples = extreme_signals()[name]
        windows = np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::HOP]
        (frames,) = loaded.run(None, {"samples": np.float32(windows.T)})
        np.testing.assert_allclose(frames.T, reference_frames(samples) / STEPS, atol=0.5)


def test_the_float_graph_gives_every_status_and_no_nan(toy_model):
    loaded = session(float_graph(toy_model))
    for name, samples in extreme_signals().items():
        outputs = run(loaded, np.float32(samples / FULL_SCALE))
        expected = toy_model.reference(samples).result
        assert outputs["status"].tolist() == [expected.status], name
        assert outputs["speech_frames"].tolist() == [expected.speech_frames], name
        assert outputs["best"].tolist() == [expected.best if expected.status == Status.OK else -1]
        assert np.isfinite(outputs["logits"]).all()


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_float_graph_follows_the_float_back_end(toy_manifest, recipe):
    model = small_model(toy_manifest, recipe)
    loaded = session(float_graph(model))
    turns = [read_audio(path) for path in sorted(toy_manifest.parent.glob("*.wav"))[::4]]
    outputs = [run(loaded, np.float32(samples / FULL_SCALE)) for samples in turns]
    expected = model.backend("float")(turns)
    assert [row["best"][0] for row in outputs] == [result.best for result in expected]
    for name, step in {"logits": 1, "scores": 2**-15}.items():
        ours = np.concatenate([row[name] for row in outputs])
        theirs = np.array([getattr(result, name) for result in expected]) * step
        assert np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)

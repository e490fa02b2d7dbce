import csv
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
import soundfile
from random_models import longest_turn

import timbrel
from timbrel.draft import Draft, Signal
from timbrel.frontend import definition as d
from timbrel.functionals import IS09_NAMES, add_functionals
from timbrel.network import FRAMES, Network
from timbrel.program.compiler import compile_network
from timbrel.program.machine import Machine
from timbrel.stages.centred import Centred
from timbrel.stages.fitted_line import FittedLine
from timbrel.stages.four_moments import FourMoments
from timbrel.stages.peaks import Peaks
from timbrel.stages.sign import Sign
from timbrel.synthetic import babble

LOW, HIGH = -32768, 32767
LONGEST = d.count_frames(d.MAX_TURN)
FUNCTIONALS = Peaks.FUNCTIONALS + FourMoments.FUNCTIONALS + FittedLine.FUNCTIONALS


def network_on_frames(rng):
    """The stages straight on the frames' columns, so that a test chooses their every input."""
    source = Signal(FRAMES, [], np.ones(d.COLUMNS))
    turns = [SimpleNamespace(frames=ordinary(rng, 50), speech=np.ones(50)) for _ in range(5)]
    draft = Draft(turns)
    peaks = draft.add(Peaks.design("peaks", source))
    moments = draft.add(FourMoments.design("moments", source))
    line = draft.add(FittedLine.design("line", source, moments))
    centred = draft.add(Centred.quantise("centred", [peaks, moments, line], bits=12))
    draft.add(Sign.design("sign", centred))
    return draft.network()


def ordinary(rng, n):
    """Skewed, sloping columns, far from zero beside their spread."""
    noise = rng.gamma(3, rng.uniform(200, 900, d.COLUMNS), (n, d.COLUMNS))
    trend = np.outer(np.linspace(0, 1, n), rng.uniform(-3000, 3000, d.COLUMNS))
    return (noise + trend + rng.uniform(-20_000, 10_000, d.COLUMNS)).astype(np.int16)


def at_the_rails(rng, n):
    """Every share of the two rails, as steps and as noise, and the smallest variations."""
    shares = np.array([0, 1 / n, 0.01, 0.1, 0.2113, 0.33, 0.5, 0.7887, 0.9, 1 - 1 / n, 1])
    steps = np.arange(n)[:, None] < shares * n
    flags = np.c_[steps, steps[::-1], rng.permutation(steps)]
    ramps = np.linspace([LOW, HIGH], [HIGH, LOW], n)
    small = rng.integers(0, [2, 2, 2, 300, 300, 450, 1, 1], (n, 8))
    small += [LOW, 0, HIGH - 1, LOW, HIGH - 300, 20_000, 0, 12_345]
    return np.c_[np.where(flags, HIGH, LOW), ramps, small].astype(np.int16)


def by_name(signals, network=None):
    names = ("peaks", "moments", "line")
    rows = [signals[name][0] * (network[name].steps if network else 1) for name in names]
    return dict(zip(FUNCTIONALS, np.concatenate(rows).reshape(12, -1), strict=True))


def outside_functionals(x):
    time = np.arange(len(x))
    (slope, offset), residuals, *_ = np.polyfit(time, x, 1, full=True)
    return {
        **{"max": x.max(0), "min": x.min(0), "range": np.ptp(x, axis=0)},
        **{"max_position": x.argmax(0), "min_position": x.argmin(0)},
        **{"mean": x.mean(0), "deviation": x.std(0), "skewness": scipy.stats.skew(x)},
        "kurtosis": scipy.stats.kurtosis(x, fisher=False),
        **{"slope": slope, "offset": offset, "error": residuals / len(x)},
    }


@pytest.mark.parametrize("n", [d.MIN_SPEECH, 333, LONGEST])
def test_float_and_golden_functionals_match_scipy(n):
    rng = np.random.default_rng(n)
    network, x = network_on_frames(rng), ordinary(rng, n)
    expected = outside_functionals(x.astype(float))
    floating = by_name(network.reference(x.astype(float), np.ones(n)))
    fixed = by_name(network.golden(x, np.ones(n))[0], network)
    errors = {"range": 1, "mean": 0.5, "deviation": 1, "skewness": 0.02}
    errors |= {"kurtosis": 0.08, "slope": 0.1, "offset": 20, "error": 12_000}
    for name in FUNCTIONALS:
        np.testing.assert_allclose(floating[name], expected[name], 1e-7, err_msg=name)
        assert np.abs(fixed[name] - expected[name]).max() <= errors.get(name, 0), name


def test_constant_columns_have_no_skewness_or_kurtosis():
    network = network_on_frames(np.random.default_rng(0))
    x = np.tile(np.linspace(-30_001, 30_001, d.COLUMNS).astype(np.int16), (77, 1))
    for signals in (network.reference(x / 3, np.ones(77)), network.golden(x, np.ones(77))[0]):
        assert not np.any([by_name(signals)[name] for name in ("skewness", "kurtosis")])


@pytest.mark.parametrize("make", [ordinary, at_the_rails])
@pytest.mark.parametrize("n", [d.MIN_SPEECH, 101, LONGEST])
def test_operations_equal_the_golden_stages_and_no_sum_overflows(make, n):
    rng = np.random.default_rng(n)
    network, x = network_on_frames(rng), make(rng, n)
    speech = np.ones(n, bool) if n == LONGEST else rng.permutation(2 * n) < n
    frames = np.zeros((len(speech), d.COLUMNS), np.int16)
    frames[speech] = x
    signals, saturations = network.golden(x, speech)
    program = compile_network(network)
    machine = Machine(program.vector_size, program.sums_size)
    machine.run_turn(program, frames, speech)
    checked = 0
    for operation, (stage, column) in program.probes.items():
        written = machine.vector[operation.to :][: operation.count]
        np.testing.assert_array_equal(written, signals[stage][0, column:][: len(written)], stage)
        checked += len(written)
    assert checked == sum(len(stage.steps) for stage in network.stages)
    assert machine.saturations == sum(saturations.values())


def test_a_minute_at_full_scale_saturates_no_functional():
    draft = Draft([])
    add_functionals(draft)
    model = timbrel.Model(Network(draft.network().stages, 12), ())
    trace = model.golden(longest_turn())
    assert trace.result.speech_frames > 4000
    assert trace.result.saturations == 0


def test_is09_names_its_384_features():
    features = timbrel.features.is09(babble(1.5, 200) << 8, d.RATE)
    named = dict(zip(IS09_NAMES, features, strict=True))
    assert len(named) == 384
    assert 200 < d.F0_BASE * 2 ** named["log_f0_max"] < 280
    assert named["mfcc3_delta_range"] == named["mfcc3_delta_max"] - named["mfcc3_delta_min"]


@pytest.mark.parametrize(("seconds", "status"), [(0, "too_short"), (1, "no_speech")])
def test_is09_refuses_audio_without_speech(seconds, status):
    with pytest.raises(timbrel.TimbrelError, match=status):
        timbrel.features.is09(np.zeros(seconds * d.RATE), d.RATE)


def test_features_command_writes_a_row_for_each_file(cli, toy_manifest, tmp_path):
    files = sorted(toy_manifest.parent.glob("*.wav"))[:2]
    assert cli("features", *files, "--set", "is09", "-o", tmp_path / "f.csv")[0] == 0
    header, *rows = csv.reader((tmp_path / "f.csv").read_text().splitlines())
    assert header == ["path", *IS09_NAMES]
    for file, (path, *values) in zip(files, rows, strict=True):
        assert path == str(file)
        expected = timbrel.features.is09(*soundfile.read(file))
        np.testing.assert_allclose(np.array(values, float), expected, 1e-6)

    soundfile.write(tmp_path / "quiet.wav", np.zeros(d.RATE), d.RATE)
    code, _, error = cli(
        "features", tmp_path / "quiet.wav", "--set", "is09", "-o", tmp_path / "q.csv"
    )
    assert (code, "quiet.wav: no_speech" in error) == (2, True)

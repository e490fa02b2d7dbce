import numpy as np
import pytest

from timbrel.arithmetic import ONE, WORD_MAX
from timbrel.draft import Signal
from timbrel.program.assembler import Assembler
from timbrel.program.machine import Machine
from timbrel.stages.root import Root
from timbrel.stages.topic_shares import TopicShares


def shares_stage(seed, n_topics, n_words, alpha, bits=12):
    """A stage, and frequencies of documents drawn from its topics."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_words, 0.3), n_topics) * 0.95 + 0.05 / n_words
    counts = rng.multinomial(200, rng.dirichlet(np.full(n_topics, 0.2), 20) @ topics)
    source = Signal("counts", [counts * ONE // 200], np.full(n_words, 1 / ONE))
    sizes = {"alpha": alpha, "length": 100, "rounds": 5, "bits": bits}
    return TopicShares.quantise("topics", source, topics, **sizes), source.words


def assert_operations_equal_golden(stage, rows):
    asm = Assembler()
    asm.here, source = asm.finish, asm.vector(rows.shape[1])
    output = stage.assemble(asm, source)
    machine = Machine(asm.vector_size, asm.sums_size)
    for row in rows:
        machine.saturations = 0
        machine.run(asm.start)
        machine.vector[source.at :][: source.size] = row
        machine.run(asm.finish)
        words, saturations = stage.golden(row[None].astype(np.int16))
        np.testing.assert_array_equal(machine.vector[output.at :][: output.size], words[0])
        assert machine.saturations == saturations


@pytest.mark.parametrize(
    ("n_topics", "n_words", "alpha", "bits"),
    [(1, 2, 1, 12), (5, 19, 1e-4, 4), (7, 30, 40, 15), (64, 256, 0.1, 12), (300, 9, 0.01, 8)],
)
def test_operations_equal_the_golden_model(n_topics, n_words, alpha, bits):
    stage, usual = shares_stage(0, n_topics, n_words, alpha, bits)
    one_word = ONE * np.eye(n_words, dtype=int)[:4]
    impossible = np.full((2, n_words), [[0], [WORD_MAX]])
    assert stage.golden(impossible)[1] > 0
    assert_operations_equal_golden(stage, np.r_[usual[:4], one_word, impossible])


@pytest.mark.parametrize("alpha", [0.005, 0.3, 5])
@pytest.mark.parametrize(("n_topics", "n_words"), [(4, 16), (64, 256)])
def test_fixed_point_follows_float(n_topics, n_words, alpha):
    stage, frequencies = shares_stage(1, n_topics, n_words, alpha)
    shares, saturations = stage.golden(frequencies)
    assert saturations == 0
    assert np.abs(shares / ONE - stage.reference(frequencies / ONE)).sum(axis=1).max() < 0.02


def test_roots_are_exact_to_a_step():
    words = np.r_[0:50, ONE - 1, ONE, WORD_MAX][None]
    source = Signal("shares", [words], np.full(words.size, 1 / ONE))
    stage = Root.design("roots", source)
    error = stage.reference(source.real) / stage.steps - stage.golden(words)[0]
    assert np.all((error >= 0) & (error < 1))
    assert_operations_equal_golden(stage, words)

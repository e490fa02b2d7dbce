"""Seeded programs that use every operation, at addresses and lengths that no compiler picks."""

from dataclasses import replace

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN
from timbrel.frontend.definition import COLUMNS
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import Status, gate, turn_status
from timbrel.model import MAX_SATURATIONS, Model
from timbrel.network import Network
from timbrel.prediction import Result
from timbrel.program import operations as op
from timbrel.program.machine import Machine
from timbrel.program.program import Program, Vector
from timbrel.softmax import softmax
from timbrel_hw.profiles import FAST


def signed(rng, bits, shape=()):
    """Integers of `bits` bits, a third of them at the ends of the range."""
    top = 1 << bits - 1
    ends = rng.choice([-top, top - 1], shape)
    return np.where(rng.random(shape) < 1 / 3, ends, rng.integers(-top, top, shape))


class _Writer:
    """Most results get memory of their own, so that none is lost before it is compared."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.bits = self.between(4, 15)
        self.vector_size, self.sums_size = self.between(0, 3), self.between(0, 3)
        self.frame = self.vector(COLUMNS)
        self.here = []

    def between(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def vector(self, size):
        self.vector_size += size
        return Vector(self.vector_size - size, size)

    def sums(self, size):
        self.sums_size += size
        return self.sums_size - size

    def source(self, size):
        return self.between(0, self.vector_size - size)

    def operands(self, count):
        return self.source(count), self.source(count), self.between(0, 1)

    def shift(self, fitting):
        """Mostly near the shift that fits a word, so that some values saturate and some do not."""
        if self.between(0, 5) == 0:
            return self.between(0, op.MAX_SHIFT)
        return min(max(fitting + self.between(-2, 2), 0), op.MAX_SHIFT)

    def write(self, kind, count, *fields):
        output = self.vector(count)
        self.here.append(kind(*output, *fields))
        return output

    def fill(self):
        self.write(op.Fill, self.between(1, 5), int(signed(self.rng, 16)))

    def mix(self):
        count, length = self.between(1, 11), self.between(1, op.MAX_TAPS)
        stride = self.between(-2, 2) if length > 4 else self.between(-9, 9)
        reach = stride * (length - 1)
        a = self.source(count + abs(reach)) - min(reach, 0)
        taps = tuple(signed(self.rng, 16, length).tolist())
        self.write(op.Mix, count, a, taps, stride, self.shift(15), bool(self.between(0, 1)))

    def multiply(self):
        count = self.between(1, 11)
        self.write(op.Multiply, count, *self.operands(count), self.shift(12))

    def maximum(self):
        count = self.between(1, 11)
        self.write(op.Maximum, count, *self.operands(count))

    def lookup(self):
        count = self.between(1, 11)
        values, slopes = signed(self.rng, 16, (2, 256)).astype(np.int16)
        self.write(op.Lookup, count, self.source(count), values, slopes)

    def grouped(self, shape):
        weights = signed(self.rng, self.bits, shape).astype(np.int16)
        bias_bits = op.BIAS_BITS if self.between(0, 4) == 0 else self.bits + 10
        return weights, signed(self.rng, bias_bits, shape[:2]).astype(np.int32)

    def dense(self):
        groups, outputs, inputs = shape = (
            self.between(1, 3),
            self.between(1, 6),
            self.between(1, 13),
        )
        fields = *self.grouped(shape), self.shift(self.bits - 1), bool(self.between(0, 1))
        self.write(op.Dense, groups * outputs, self.source(groups * inputs), *fields)

    def nearest(self):
        groups, words, inputs = shape = self.between(1, 4), self.between(2, 9), self.between(1, 10)
        weights, biases = self.grouped(shape)
        weights[:, -1], biases[:, -1] = weights[:, 0], biases[:, 0]  # A tie.
        return self.write(op.Nearest, groups, self.source(groups * inputs), weights, biases), words

    def scramble(self):
        """Each operation on vectors once, in any order."""
        kinds = self.fill, self.mix, self.multiply, self.maximum, self.lookup, self.dense
        for kind in self.rng.permutation([*kinds, self.nearest]):
            kind()

    def overlap(self):
        """What is carried between frames: a history, and a running maximum."""
        width, a = self.between(1, 5), self.source(5)
        history, peak = self.vector(3 * width), self.vector(width)
        self.here.append(op.Mix(history.at, 2 * width, history.at + width))
        self.here.append(op.Mix(history.at + 2 * width, width, a))
        self.here.append(op.Maximum(*peak, peak.at, history.at))

    def accumulate(self, squares=False):
        count = self.between(1, 9)
        a, b, b_step = self.operands(count)
        sums = Vector(self.sums(count), count)
        self.here.append(op.Accumulate(*sums, a, *((a, 1) if squares else (b, b_step))))
        return sums

    def count(self):
        choices, words = self.nearest()
        sums = Vector(self.sums(choices.size * words), choices.size * words)
        self.here.append(op.Count(sums.at, choices.size, choices.at, words))
        return sums

    def divide(self, kind, sums, divisor=None):
        """Without a divisor that counts the terms, any words do, negative ones too."""
        operand = self.operands(sums.size)[1:] if divisor is None else (divisor, 0)
        if kind is op.Average:
            self.write(kind, sums.size, sums.at, *operand, self.shift(8 * (divisor is not None)))
        else:
            mean = self.write(op.Mix, sums.size, self.source(sums.size), (1,), 0, self.shift(2))
            self.here.append(kind(*mean, sums.at, *operand))

    def take(self):
        operations, self.here = tuple(self.here), []
        return operations


def random_program(seed, multiply_sums=True):
    """Valid on any turn of up to 60 s. It sets every word, and each weighs on the logits."""
    w = _Writer(seed)
    w.overlap()
    w.mix()
    each_frame = w.take()

    w.scramble()
    products, squares, counts = w.accumulate(), w.accumulate(squares=True), w.count()
    one, frames = w.vector(1).at, w.vector(1).at
    w.here.append(op.Mix(frames, 1, frames, (1, 1), one - frames))
    each_speech = w.take()

    w.divide(op.Average, products, frames)
    w.divide(op.Average, counts, frames)
    w.divide(op.Deviation, squares, frames)
    w.divide(op.Average, w.accumulate())
    w.divide(op.Deviation, w.accumulate(squares=True))
    if multiply_sums:
        w.sums((products.at - w.sums_size) % FAST.slices)  # Each slice has its own sums.
        wide = Vector(w.sums(products.size), products.size)
        for _ in range(2):
            operand = w.operands(wide.size)[1:]
            w.here.append(op.MultiplySums(*wide, products.at, *operand, w.between(16, 31)))
        w.divide(op.Average, wide, frames)
    w.here.append(
        op.Clear(squares.at + 1, squares.size - 1) if squares.size > 1 else op.Clear(0, 1)
    )
    w.divide(op.Average, squares, frames)
    w.scramble()
    classes = w.between(2, 9)
    weights = signed(w.rng, w.bits, (1, classes, w.vector_size)).astype(np.int16)
    biases = np.zeros((1, classes), np.int32)
    logits = w.write(op.Dense, classes, 0, weights, biases, w.bits + w.between(3, 8))

    cut = w.between(1, w.vector_size - 1)
    start = (
        op.Fill(0, cut, int(signed(w.rng, 16))),
        op.Fill(cut, w.vector_size - cut, w.between(WORD_MIN, WORD_MAX)),
        op.Fill(one, 1, 1),
        op.Fill(frames, 1, 0),
        op.Clear(0, w.sums_size),
    )
    lists = start, each_frame, each_speech, w.take()
    return Program(*lists, w.frame, logits, w.vector_size, w.sums_size, w.bits, {})


def model_of(program):
    """A model with this program and no stages: for device back ends, against `machine_result`."""
    labels = tuple(f"class{n}" for n in range(program.logits.size))
    model = Model(Network((), program.weight_bits), labels)
    vars(model)["program"] = program
    return model


def machine_result(model, samples):
    """What one turn gives when `Machine` runs the model's program."""
    program, frames = model.program, fixed_frames(samples, model.tables)
    speech = gate(frames)
    status = turn_status(speech)
    machine = Machine(program.vector_size, program.sums_size)
    running = program if status == Status.OK else replace(program, finish=())
    logits = machine.run_turn(running, frames, speech)
    counts = status, int(speech.sum()), min(machine.saturations, MAX_SATURATIONS)
    if status != Status.OK:
        return Result(*counts)
    scores = softmax(logits, model.powers)
    return Result(*counts, int(logits.argmax()), tuple(logits.tolist()), tuple(scores.tolist()))


def showing_every_word(program):
    """The same program with all of vector memory for logits, so that no last bit can hide."""
    return replace(program, logits=Vector(0, program.vector_size))


def frame_checksums():
    """A program whose logits are the low bits of each column's total over all frames."""
    frame, high, low = (Vector(n * COLUMNS, COLUMNS) for n in range(3))
    one, carry, size = range(3 * COLUMNS, 3 * COLUMNS + 3)
    start = op.Fill(one, 1, 1), op.Fill(carry, 1, -(1 << 14)), op.Clear(0, COLUMNS)
    each_frame = (op.Accumulate(0, COLUMNS, frame.at, one, 0),)
    finish = (
        op.Average(*high, 0, one, 0, 14),
        op.Accumulate(0, COLUMNS, high.at, carry, 0),
        op.Average(*low, 0, one, 0),
    )
    return Program(start, each_frame, (), finish, frame, low, size, COLUMNS, 12, {})

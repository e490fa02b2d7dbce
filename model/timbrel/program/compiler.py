"""From a network's stages to a program."""

from timbrel.frontend.definition import COLUMNS
from timbrel.network import FRAMES, SPEECH, Network
from timbrel.program.assembler import Assembler
from timbrel.program.operations import WRITES_SUMS, Operation
from timbrel.program.program import Probe, Program, Vector


def compile_network(network: Network) -> Program:
    """Assemble each stage in turn. Addresses and lengths depend on the shape alone."""
    asm = Assembler()
    vectors = {FRAMES: asm.vector(COLUMNS), SPEECH: Vector(0, 0)}
    probes: dict[Operation, Probe] = {}
    by_turn = network.by_turn
    for stage in network.stages:
        asm.here = asm.finish if stage.inputs[0] in by_turn else asm.each_speech
        output = stage.assemble(asm, *(vectors[name] for name in stage.inputs))
        vectors[stage.name] = output
        writers = asm.finish if stage.name in by_turn else asm.each_speech
        for writer in _last_writers(writers, output):
            probes[writer] = Probe(stage.name, writer.to - output.at)
    return Program(
        start=tuple(asm.start),
        each_frame=tuple(asm.each_frame),
        each_speech=tuple(asm.each_speech),
        finish=tuple(asm.finish),
        frame=vectors[FRAMES],
        logits=vectors[network.stages[-1].name],
        vector_size=asm.vector_size,
        sums_size=asm.sums_size,
        weight_bits=network.weight_bits,
        probes=probes,
    )


def _last_writers(operations: list[Operation], output: Vector) -> list[Operation]:
    """The operations whose results all lie in `output`, and stay there."""
    unwritten = set(range(output.at, output.at + output.size))
    writers = []
    for operation in reversed(operations):
        if not isinstance(operation, WRITES_SUMS):
            written = set(range(operation.to, operation.to + operation.count))
            if written <= unwritten:
                writers.append(operation)
            unwritten -= written
    return writers

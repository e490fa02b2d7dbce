import numpy as np

from timbrel.frontend.gate import Status
from timbrel.program.machine import Machine
from timbrel.synthetic import babble


def test_compiled_program_gives_every_stage_of_the_golden_model(toy_model):
    program = toy_model.program
    machine = Machine(program.vector_size, program.sums_size)
    for seed in range(2):
        trace = toy_model.golden(babble(seed=seed))
        assert trace.result.status == Status.OK
        logits = machine.run_turn(program, trace.signals["frames"], trace.signals["speech"])
        assert tuple(logits) == trace.result.logits
        assert machine.saturations == trace.result.saturations
        for operation, (stage, column) in program.probes.items():
            written = machine.vector[operation.to :][: operation.count]
            np.testing.assert_array_equal(
                written, trace.signals[stage][-1, column:][: len(written)]
            )
    assert {probe.stage for probe in program.probes.values()} == {
        stage.name for stage in toy_model.network.stages
    }

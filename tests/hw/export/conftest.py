import pytest
from random_models import random_model

from timbrel.errors import TimbrelError
from timbrel_sim.simulators import find_simulator
from timbrel_tools.ip_core import export_ip_core


@pytest.fixture(scope="session")
def core_model():
    return random_model(4)


@pytest.fixture(scope="session")
def exported(core_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    export_ip_core(core_model, folder)
    return folder


@pytest.fixture(scope="session")
def needs():
    """Skips the test unless the simulator is installed."""

    def check(simulator):
        try:
            find_simulator(simulator)
        except TimbrelError as error:
            pytest.skip(str(error))

    return check

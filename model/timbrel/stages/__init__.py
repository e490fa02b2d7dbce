"""The kinds of stage that a network is made of. Each class is in the module of its name."""

import pkgutil
import re

from timbrel.network import Stage


def stage_class(kind: str) -> type[Stage] | None:
    """The class that a model file names, if this version has it."""
    module = re.sub(r"(?<=.)(?=[A-Z])", "_", kind).lower()
    if module not in {found.name for found in pkgutil.iter_modules(__path__)}:
        return None
    return pkgutil.resolve_name(f"{__name__}.{module}:{kind}")

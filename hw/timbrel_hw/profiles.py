"""How much hardware a design spends. Every profile gives the same bits."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError


@dataclass(frozen=True)
class Profile:
    """The parallelism of the front end and of the engine."""

    name: str
    analysers: int
    """They take frames in turn. Three or more, so that the frames of one do not overlap, or one."""
    slices: int
    """They take the elements of an instruction in turn. A power of two from four, or one."""

    @property
    def wide(self) -> bool:
        """Whether units are replicated, and pipelined for a fast clock."""
        return self.slices > 1


SMALL = Profile("small", analysers=1, slices=1)
FAST = Profile("fast", analysers=5, slices=16)
PROFILES = {profile.name: profile for profile in (SMALL, FAST)}


def find_profile(name: str) -> Profile:
    """A profile by name."""
    if name not in PROFILES:
        raise TimbrelError(f"no profile {name!r}; there are {' and '.join(PROFILES)}")
    return PROFILES[name]

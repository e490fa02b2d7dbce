"""How much hardware a design spends. Every profile gives the same bits from the same image."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError


@dataclass(frozen=True)
class Profile:
    """The parallelism of the front end."""

    name: str
    wide_mfcc: bool
    pitch_units: int


SMALL = Profile("small", wide_mfcc=False, pitch_units=1)
FAST = Profile("fast", wide_mfcc=True, pitch_units=4)


def find_profile(name: str) -> Profile:
    """A profile by name."""
    for profile in SMALL, FAST:
        if profile.name == name:
            return profile
    raise TimbrelError(f"no profile {name!r}; there are small and fast")

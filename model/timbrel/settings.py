"""What a user chooses about training."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError

MAX_WORDS = 2048
MAX_TOPICS = 512


@dataclass(frozen=True)
class Settings:
    """A recipe and its options. `None` leaves an option to the recipe."""

    recipe: str = "srsm"
    head: str | None = None
    """softmax, svm, pairs, vote or tree."""
    words: int | None = None
    """K, the size of a codebook."""
    topics: int | None = None
    """J, the number of topics."""
    seed: int = 0
    target: str | None = None
    """A numeric column to predict in place of the label."""
    binary: bool = False
    """Predict which side of its training mean the target lies on."""
    weights: str | None = None
    """A numeric column that says how much each clip counts in training."""
    search: bool = False
    """Choose K and J by cross-validation inside the training speakers."""
    as_published: bool = False
    """Use the papers' own rates, raw counts, grids and mean matching."""
    tree: str | None = None
    """The tree head's hierarchy, such as `((angry, happy), (neutral, sad))`."""

    def __post_init__(self) -> None:
        limits = {"words": (2, MAX_WORDS), "topics": (1, MAX_TOPICS), "seed": (0, 2**32 - 1)}
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise TimbrelError(f"{name} must be from {least} to {most}, not {value}")
        if self.binary and self.target is None:
            raise TimbrelError("--binary needs a --target to split in two")

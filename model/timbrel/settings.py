"""What a user chooses about training."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError
from timbrel.heads import HEADS
from timbrel.recipes import RECIPES

MAX_WORDS = 2048
MAX_TOPICS = 512
MAX_UNITS = 512
MIN_WEIGHT_BITS, MAX_WEIGHT_BITS = 4, 15
WORD_RECIPES = "vq", "lda", "slda", "rsm", "srsm"
"""Shah et al.'s recipes, which have one codebook of K words."""


@dataclass(frozen=True)
class Settings:
    """A recipe and its options. `None` leaves an option to the recipe."""

    recipe: str = "default"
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
    weight_bits: int | None = None
    """The width that the trained weights are rounded to, in place of 12."""
    units: int | None = None
    """The number of units that the default recipe learns for each frame."""

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise TimbrelError(f"no recipe {self.recipe!r}; there are {', '.join(RECIPES)}")
        if self.head not in (None, *HEADS):
            raise TimbrelError(f"no head {self.head!r}; there are {', '.join(HEADS)}")
        if self.tree is not None and (self.head or self.recipe) != "tree":
            raise TimbrelError("--tree is for the tree head; add --head tree")
        if self.search and self.recipe not in WORD_RECIPES:
            raise TimbrelError(f"--search is for the recipes {', '.join(WORD_RECIPES)}")
        if self.units is not None and self.recipe != "default":
            raise TimbrelError("--units is for the default recipe")
        limits = {"words": (2, MAX_WORDS), "topics": (1, MAX_TOPICS), "seed": (0, 2**32 - 1)}
        limits |= {"units": (1, MAX_UNITS), "weight_bits": (MIN_WEIGHT_BITS, MAX_WEIGHT_BITS)}
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise TimbrelError(f"{name} must be from {least} to {most}, not {value}")
        if self.binary and self.target is None:
            raise TimbrelError("--binary needs a --target to split in two")

    @property
    def regression(self) -> bool:
        """Whether the model is to give a number."""
        return self.target is not None and not self.binary

    def for_recipe(self, recipe: str) -> "Settings":
        """The same task and seed for another recipe, with its own head and sizes."""
        return Settings(
            recipe, seed=self.seed, target=self.target, binary=self.binary, weights=self.weights
        )

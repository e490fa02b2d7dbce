"""`timbrel train`."""

import timbrel
from timbrel_tools.commands.options import Data, File
from timbrel_tools.commands.training_options import Recipe, Seed, Topics, Words


def train(
    data: Data,
    output: File,
    recipe: Recipe = timbrel.Settings.recipe,
    words: Words = None,
    topics: Topics = None,
    seed: Seed = 0,
) -> None:
    """Train and quantise a model."""
    timbrel.train(data, recipe=recipe, words=words, topics=topics, seed=seed).save(output)

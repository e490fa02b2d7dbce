"""`timbrel evaluate`."""

import timbrel
from timbrel_tools.commands.options import Data, Json
from timbrel_tools.commands.training_options import Recipe, Seed, Topics, Words
from timbrel_tools.terminal import show


def evaluate(
    data: Data,
    recipe: Recipe = timbrel.Settings.recipe,
    words: Words = None,
    topics: Topics = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure accuracy on held-out speakers, in fixed point and in float."""
    evaluation = timbrel.evaluate(data, recipe=recipe, words=words, topics=topics, seed=seed)
    show(evaluation.summary(), as_json)

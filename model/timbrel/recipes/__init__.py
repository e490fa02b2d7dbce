"""A recipe picks one option for each stage, and trains them in order: `Task` in, `Network` out."""

RECIPES = {
    "default": "timbrel.recipes.default:default",
    "vq": "timbrel.recipes.topics:vq",
    "lda": "timbrel.recipes.topics:lda",
    "slda": "timbrel.recipes.topics:slda",
    "rsm": "timbrel.recipes.topics:rsm",
    "srsm": "timbrel.recipes.topics:srsm",
    "is09": "timbrel.recipes.functionals:is09",
    "tree": "timbrel.recipes.functionals:tree",
    "pairs": "timbrel.recipes.functionals:pairs",
}
"""By name, so that a command imports only the recipe that it trains."""

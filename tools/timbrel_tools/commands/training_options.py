"""The options that `train` and `evaluate` share."""

from typing import Annotated

import typer

Recipe = Annotated[str, typer.Option(help="Which stages to train.")]
Words = Annotated[int | None, typer.Option(help="K, the size of a codebook.")]
Topics = Annotated[int | None, typer.Option(help="J, the number of topics.")]
Seed = Annotated[int, typer.Option(help="The same seed and data give the same model.")]

"""`timbrel tune`."""

from typing import Annotated, Any

import typer

from timbrel_tools.commands.options import Data, Folder, Json, RandomSplit
from timbrel_tools.commands.training_options import with_training_options
from timbrel_tools.terminal import show, table

_MAX_DROP = "What may be lost: by default 1 UA point, or 0.01 of correlation."
_MEMORY = "What to make smallest: the gateware's image, the firmware's constants, or the weights."


@with_training_options
def tune(
    data: Data,
    output: Folder,
    max_drop: Annotated[float | None, typer.Option(help=_MAX_DROP)] = None,
    memory: Annotated[str, typer.Option(metavar="image|firmware|weights", help=_MEMORY)] = "image",
    random_split: RandomSplit = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Try smaller sizes and weight widths on held-out speakers, and write the smallest good one."""
    from timbrel_tools.tuning import choice
    from timbrel_tools.tuning.plot import size_name

    options |= {"max_drop": max_drop, "memory": memory, "random_split": random_split}
    model, tuning = choice.tune(data, **options)
    summary = tuning.summary()
    choice.write_tuning(model, summary, output)
    chosen = summary["chosen"]
    rows = {f"{n}{' *' * (row is chosen)}": row for n, row in enumerate(summary["candidates"], 1)}
    readable = {
        "candidates": table(rows),
        "chosen": f"{size_name(chosen)}, {chosen['weight_bits']} bits",
        "model": output / choice.MODEL,
        "plot": output / choice.PLOT,
    }
    show(summary if as_json else readable, as_json)

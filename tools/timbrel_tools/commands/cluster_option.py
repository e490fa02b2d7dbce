"""`--cluster`, for the commands whose work runs through joblib."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

_Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to send the work to.")
]


def with_cluster(command: Callable[..., None]) -> Callable[..., None]:
    """Add the option to a command."""

    @wraps(command)
    def run(cluster: str | None, **arguments: Any) -> None:
        if cluster is None:
            return command(**arguments)
        from timbrel.cluster import on_cluster

        with on_cluster(cluster):
            return command(**arguments)

    signature, kind = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    option = inspect.Parameter("cluster", kind, default=None, annotation=_Cluster)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), option])  # type: ignore[attr-defined]
    return run

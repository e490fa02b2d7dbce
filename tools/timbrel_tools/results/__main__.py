"""Measure the experiments, and write `results.json` and `results.md`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from joblib import Parallel, delayed

from timbrel.errors import TimbrelError
from timbrel.files import write_file
from timbrel_tools.results.experiments import runs
from timbrel_tools.results.figures import Figures
from timbrel_tools.results.page import render
from timbrel_tools.terminal import one_line_errors


def regenerate(
    corpora: Annotated[
        Path, typer.Option(envvar="TIMBREL_CORPORA", help="Holds emodb, ravdess and nemo.")
    ] = Path("../shared/corpora"),
    docs: Annotated[Path, typer.Option(help="The folder to write into.")] = Path("docs"),
    only: Annotated[
        list[str] | None, typer.Option(help="A recipe, or an experiment such as 'srsm valence'.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Skip what has figures.")] = False,
) -> None:
    """Run the experiments behind the results page. The figures are saved after each."""
    store, chosen = docs / "results.json", list(runs())
    names = dict.fromkeys(run.experiment for run in chosen)
    if unknown := set(only or ()) - names.keys():
        raise TimbrelError(f"no experiment {min(unknown)!r}; there are {', '.join(names)}")
    if only:
        chosen = [run for run in chosen if {run.experiment, run.recipe} & {*only}]
    if resume:
        known = Figures.read(store)
        chosen = [r for r in chosen if str(r.seed) not in known.seeds(r.experiment, r.corpus)]
    stale = set() if resume else {run.experiment for run in chosen}
    measured = Parallel(-1, return_as="generator_unordered", batch_size=1)(
        delayed(run.measure)(corpora) for run in chosen
    )
    for done, (run, summary) in enumerate(measured, 1):
        # Old figures go with the first new one: a failed start loses nothing, nor are they mixed.
        figures = Figures.read(store).without(stale)
        stale = set()
        figures.runs.setdefault(run.experiment, {}).setdefault(run.corpus, {})[str(run.seed)] = (
            summary
        )
        figures.write(store)
        print(f"{done} of {len(chosen)}: {run.experiment} on {run.corpus}", file=sys.stderr)
    write_file(docs / "results.md", render(Figures.read(store)))


if __name__ == "__main__":
    with one_line_errors():
        typer.run(regenerate)

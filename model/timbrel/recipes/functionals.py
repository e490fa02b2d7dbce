"""The recipes on IS09-style features: Shah et al.'s baseline, and Ma et al.'s tree and pairs."""

from timbrel.draft import Draft
from timbrel.errors import TimbrelError
from timbrel.functionals import add_functionals
from timbrel.network import Network
from timbrel.recipes.heads import add_head
from timbrel.recipes.task import Task
from timbrel.stages.centred import Centred


def is09(task: Task) -> Network:
    """A linear SVM, or an SVR for a number."""
    return _with_head(task, "svm")


def tree(task: Task) -> Network:
    """A hierarchy of binary decisions, each on features of its own."""
    return _with_head(task, "tree")


def pairs(task: Task) -> Network:
    """A decision for each pair of emotions, each on features of its own, and Naive Bayes fusion."""
    return _with_head(task, "pairs")


def _with_head(task: Task, usual: str) -> Network:
    if task.settings.words or task.settings.topics:
        raise TimbrelError(f"the {task.settings.recipe} recipe has no words or topics to set")
    draft = Draft(task.turns)
    features = Centred.quantise("functionals", add_functionals(draft), bits=draft.weight_bits)
    add_head(draft, [draft.add(features)], task, usual)
    return draft.network()

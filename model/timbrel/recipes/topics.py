"""The topic-model recipes of Shah et al."""

from timbrel.arithmetic import ONE
from timbrel.draft import Draft
from timbrel.network import Network
from timbrel.recipes.task import Task
from timbrel.recipes.words import add_words
from timbrel.softmax import LOGIT_STEP
from timbrel.stages.counts import Counts
from timbrel.stages.dense import Dense
from timbrel.stages.sigmoid import SIGMOID_INPUT_STEP, Sigmoid
from timbrel.topics.rsm import ReplicatedSoftmax
from timbrel.topics.srsm import SRSMClassifier

WORDS, TOPICS, LENGTH = 512, 64, 100


def srsm(task: Task) -> Network:
    """Words, their frequencies, supervised replicated softmax topics, and a softmax head."""
    settings, draft = task.settings, Draft(task.turns)
    bits, size = draft.weight_bits, settings.words or WORDS
    words = add_words(draft, size, settings.seed)
    counts = draft.add(Counts.design("counts", words, size, "frequency"))

    rsm = ReplicatedSoftmax(settings.topics or TOPICS, length=LENGTH)
    fitted = SRSMClassifier(rsm, random_state=settings.seed)
    fitted.fit(counts.real, task.y)
    layer = LENGTH * fitted.weights_, fitted.bias_
    sums = Dense.quantise("topic_sums", [counts], *layer, bits=bits, step=SIGMOID_INPUT_STEP)
    topics = draft.add(Sigmoid.quantise("topics", draft.add(sums), 1 / ONE))
    head = fitted.coef_, fitted.intercept_
    draft.add(Dense.quantise("logits", [topics], *head, bits=bits, step=LOGIT_STEP))
    return draft.network()

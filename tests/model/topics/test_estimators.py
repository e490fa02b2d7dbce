import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import check_estimator

from timbrel.topics.lda import LDA
from timbrel.topics.rsm import ReplicatedSoftmax
from timbrel.topics.slda import SLDAClassifier, SLDARegressor
from timbrel.topics.srsm import SRSMClassifier, SRSMRegressor

RSM = ReplicatedSoftmax(8, epochs=3, random_state=0)
SUPERVISED = [
    *(kind(6, iterations=15, random_state=0) for kind in (SLDAClassifier, SLDARegressor)),
    *(kind(RSM, epochs=15, random_state=0) for kind in (SRSMClassifier, SRSMRegressor)),
]


def name(estimator):
    return type(estimator).__name__


NOT_FOR_BAGS = {
    "check_sample_weight_equivalence_on_dense_data": "weights apply to the label, not the words",
    "check_classifiers_train": "its classes differ in the counts' total, which topics ignore",
    "check_regressors_train": "its target depends on the counts' total, which topics ignore",
}


@pytest.mark.parametrize("estimator", [LDA(3, iterations=3), RSM, *SUPERVISED], ids=name)
def test_scikit_learns_conventions(estimator):
    check_estimator(estimator, expected_failed_checks=NOT_FOR_BAGS, on_skip=None)


@pytest.mark.parametrize("estimator", SUPERVISED, ids=name)
def test_weights_settle_which_of_two_labellings_is_learned(planted, estimator):
    x, y = planted.counts, np.sign(planted.shares[:, :3].sum(axis=1) - 0.5)
    twice = np.r_[x[:300], x[:300]], np.r_[y[:300], -y[:300]]
    for sign, weights in [(1, [9, 1]), (-1, [0, 1000])]:
        model = clone(estimator).fit(*twice, sample_weight=np.repeat(weights, 300))
        assert np.mean(np.sign(model.predict(x[300:])) == sign * y[300:]) > 0.8


@pytest.mark.parametrize("estimator", [*filter(is_classifier, SUPERVISED)], ids=name)
def test_a_rare_class_counts_as_much_as_a_common_one(estimator):
    model = clone(estimator).fit(np.ones((100, 4)), np.arange(100) < 10)
    np.testing.assert_allclose(model.predict_proba(np.ones((1, 4))), 0.5, atol=0.1)

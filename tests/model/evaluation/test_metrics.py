import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from timbrel.evaluation import metrics


@pytest.mark.parametrize("seed", range(3))
def test_accuracies_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, guesses = rng.choice(["a", "b", "c"], (2, 200), p=[0.7, 0.2, 0.1])
    assert metrics.ua(truth, guesses) == pytest.approx(
        100 * oracle.balanced_accuracy_score(truth, guesses)
    )
    assert metrics.wa(truth, guesses) == pytest.approx(100 * oracle.accuracy_score(truth, guesses))
    rows = [list(row.values()) for row in metrics.confusion(truth, guesses).values()]
    assert rows == oracle.confusion_matrix(truth, guesses).tolist()


def test_a_missing_label_is_an_error_and_not_a_class():
    truth, guesses = np.array(["a", "a", "b"]), np.array(["a", "", "b"])
    assert metrics.recall(truth, guesses) == {"a": 50, "b": 100}
    assert metrics.confusion(truth, guesses)["a"] == {"a": 1, "b": 0}


def test_concordance_falls_with_an_offset_or_a_scale_and_correlation_does_not():
    truth = np.array([-1.0, 1.0])
    for guesses, concordance in [(truth, 1), (truth + 1, 2 / 3), (2 * truth, 0.8)]:
        assert metrics.cor(truth, guesses) == pytest.approx(1)
        assert metrics.ccc(truth, guesses) == pytest.approx(concordance)
    assert metrics.cor(truth, np.zeros(2)) == metrics.ccc(truth, np.zeros(2)) == 0


def test_calibration_error_does_not_let_bins_cancel():
    right = np.array([1, 1, 1, 1, 1, 0, 1, 0], bool)
    assert metrics.calibration_error(right, np.repeat([0.5, 1.0], 4)) == pytest.approx(0.5)
    assert metrics.calibration_error(right, np.full(8, 0.75)) == 0


def test_the_one_tailed_test_is_half_of_chi_squared():
    two_tailed = stats.chi2_contingency([[300, 200], [270, 230]], correction=False).pvalue
    assert metrics.accuracy_p_value(60, 54, 500) == pytest.approx(two_tailed / 2)
    assert metrics.accuracy_p_value(54, 60, 500) == pytest.approx(1 - two_tailed / 2)
    assert metrics.accuracy_p_value(100, 100, 500) == 0.5


def test_the_one_tailed_test_gives_the_marks_of_the_papers_first_table():
    is09, slda, rsm, turns = 55.14, 56.07, 57.92, 5531
    assert metrics.accuracy_p_value(rsm, is09, turns) < 0.05
    assert metrics.accuracy_p_value(slda, is09, turns) > 0.05


def test_correlations_are_compared_through_fishers_transform():
    assert metrics.correlation_p_value(np.tanh(0.3), np.tanh(0.1), 203) == pytest.approx(
        stats.norm.sf(2)
    )


def test_the_interval_resamples_speakers_and_not_clips():
    right = np.repeat([1, 0, 1, 0], 500)

    def width(speakers):
        return np.ptp(metrics.speaker_interval(speakers, lambda drawn: right[drawn].mean()))

    assert width(np.repeat(list("abcd"), 500)) > 0.7
    assert width(np.tile(list("abcd"), 500)) == 0
    assert metrics.speaker_interval(np.array(["a", "a"]), len) is None

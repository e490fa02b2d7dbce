import itertools

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from timbrel.errors import TimbrelError
from timbrel.heads.decisions import Examples
from timbrel.heads.hierarchy import forks, grow_tree, leaves, parse_tree
from timbrel.heads.logistic import BayesianLogisticRegression, StepwiseLogisticRegression
from timbrel.heads.pairs import PairsClassifier, pair_sides
from timbrel.heads.scaling import NeutralScaler, balanced
from timbrel.heads.tree import TreeClassifier

LABELS = "angry", "happy", "neutral", "sad"
X, Y = make_blobs(240, 6, centers=4, cluster_std=6, random_state=0)
X = StandardScaler().fit_transform(X)
SPEAKERS = np.arange(len(Y)) % 3


@pytest.mark.parametrize(
    "estimator",
    [
        NeutralScaler(),
        BayesianLogisticRegression(),
        StepwiseLogisticRegression(),
        PairsClassifier(),
        PairsClassifier(fusion="vote"),
        TreeClassifier(),
    ],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    by_turn = {"check_sample_weight_equivalence_on_dense_data": "classes are balanced by turn"}
    balances = isinstance(estimator, PairsClassifier | TreeClassifier)
    check_estimator(estimator, expected_failed_checks=by_turn if balances else None, on_skip=None)


def test_neutral_turns_set_the_scale_unless_they_hardly_vary():
    x, y = np.array([[1.0, 5], [3, 5], [2, 1], [4, 9]]), ["neutral", "neutral", "sad", "sad"]
    scaler = NeutralScaler("neutral").fit(x, y)
    np.testing.assert_allclose(scaler.mean_, [2, 5])
    np.testing.assert_allclose(scaler.scale_, [1, np.sqrt(8) / 2])
    weights, biases = scaler.absorb(np.array([[2.0, -3]]), np.array([1.0]))
    np.testing.assert_allclose(x @ weights[0] + biases, scaler.transform(x) @ [2, -3] + 1)


def test_balance_keeps_the_weights_within_a_class():
    weights = balanced(np.array([0, 0, 0, 2]), np.array([1.0, 1, 2, 9]))
    np.testing.assert_allclose(weights, [0.5, 0.5, 1, 2])


def test_vote_agrees_with_one_against_one_wherever_there_is_no_tie():
    ours = PairsClassifier(BayesianLogisticRegression(1), "vote").fit(X, Y)
    theirs = OneVsOneClassifier(LogisticRegression(tol=1e-8)).fit(X, Y)
    votes = np.sort(ours.decisions(X) @ pair_sides(4))
    clear = votes[:, -1] > votes[:, -2]
    assert clear.mean() > 0.9
    np.testing.assert_array_equal(ours.predict(X)[clear], theirs.predict(X)[clear])


def test_fusion_is_naive_bayes_on_decisions_that_training_never_saw():
    pairs = PairsClassifier(doubt=0).fit(X, Y, groups=SPEAKERS)
    decisions = pairs.decisions(X)
    unseen, own = decisions.copy(), pair_sides(4).T[Y] != 0
    for held in (speaker == SPEAKERS for speaker in range(3)):
        inner = PairsClassifier(fusion="vote").fit(X[~held], Y[~held]).decisions(X)
        unseen = np.where(own & held[:, None], inner, unseen)
    assert (unseen != decisions).any()
    outside = BernoulliNB(fit_prior=False).fit(unseen, Y)
    ours = decisions @ pairs.table_.T + pairs.offsets_ + np.log(1 / 4)
    np.testing.assert_allclose(ours, outside.predict_joint_log_proba(decisions))


def test_doubt_weakens_only_the_pairs_that_do_not_hold_the_class():
    plain, doubting = (PairsClassifier(doubt=doubt).fit(X, Y).table_ for doubt in (0, 3))
    own = pair_sides(4).T != 0
    np.testing.assert_array_equal(doubting[own], plain[own])
    assert np.all(np.abs(doubting[~own]) <= np.abs(plain[~own]) / 5)


def test_threads_change_nothing():
    one, two = (PairsClassifier(n_jobs=jobs).fit(X, Y) for jobs in (1, 2))
    np.testing.assert_array_equal(one.coef_, two.coef_)
    np.testing.assert_array_equal(one.table_, two.table_)


@pytest.mark.parametrize(("fusion", "fits_a_pair"), [("bayes", 4), ("vote", 1)])
def test_extending_trains_only_the_new_pairs_and_equals_training_afresh(fusion, fits_a_pair):
    fits = []

    class Counted(StepwiseLogisticRegression):
        def fit(self, *arguments, **options):
            fits.append(self)
            return super().fit(*arguments, **options)

    old = Y != 1
    pairs = PairsClassifier(Counted(), fusion).fit(X[old], Y[old], groups=SPEAKERS[old])
    fits.clear()
    pairs.extend(X, Y, groups=SPEAKERS)
    assert len(fits) == 3 * fits_a_pair
    afresh = PairsClassifier(fusion=fusion).fit(X, Y, groups=SPEAKERS)
    for name in ("coef_", "intercept_", "table_", "offsets_"):
        np.testing.assert_allclose(getattr(pairs, name), getattr(afresh, name))


def test_inner_folds_hold_out_whole_speakers_unless_a_class_has_only_one():
    examples = Examples(X, Y, np.ones(len(Y)), np.arange(len(Y)) % 7)
    for held in examples.inner_folds():
        assert not set(examples.speakers[held]) & set(examples.speakers[~held])
    one_each = Examples(X, Y, examples.weights, Y)
    for folds in (examples.inner_folds(), one_each.inner_folds()):
        np.testing.assert_array_equal(sum(folds), 1)


@pytest.mark.parametrize("tree", [((0, 1), (2, 3)), (2, (0, (3, 1)))])
def test_the_table_picks_the_leaf_that_a_descent_reaches(tree):
    apart = 4 * np.eye(4)[Y] + X[:, :4] / 4
    fitted = TreeClassifier(tree=tree).fit(apart, Y)
    for signs in itertools.product([-1, 1], repeat=3):
        sign_at = {frozenset(a + b): sign for (a, b), sign in zip(forks(tree), signs, strict=True)}
        node = tree
        while isinstance(node, tuple):
            node = node[sign_at[frozenset(leaves(node))] > 0]
        scores = fitted.table_ @ signs + fitted.offsets_
        assert np.flatnonzero(scores == scores.max()).tolist() == [node]
    assert fitted.score(apart, Y) == 1


def root(tree):
    return {frozenset(leaves(side)) for side in tree}


def test_a_tree_grows_from_confusions_but_splits_arousal_first():
    centres = np.array([[0, 0], [9, 0], [1, 0], [10, 0]])
    x = centres[Y] + np.random.default_rng(0).standard_normal((len(Y), 2))
    x = np.c_[x, np.abs(x[:, 0] - 5)]
    assert root(TreeClassifier().fit(x, Y).tree_) == {frozenset({0, 2}), frozenset({1, 3})}
    by_arousal = TreeClassifier(arousal={0: True, 1: True, 2: False, 3: False}).fit(x, Y)
    assert root(by_arousal.tree_) == {frozenset({0, 1}), frozenset({2, 3})}


def test_a_class_without_arousal_joins_the_side_it_is_confused_with():
    confusion = np.array([[0.5, 0.5, 0], [0.5, 0.4, 0.1], [0, 0.1, 0.9]])
    assert root(grow_tree("abc", confusion, [True, False, None])) == set(
        map(frozenset, ["a", "bc"])
    )


def test_a_tree_is_read_whatever_its_case_spaces_and_quotes():
    assert parse_tree(" ( (Angry,happy) ,( sad , neutral ) )\n", LABELS) == ((0, 1), (3, 2))
    assert parse_tree('("sad, (very)", not  sad)', ["not sad", "sad, (very)"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "malformed"),
        ("angry", "malformed"),
        ("(angry, happy, (neutral, sad))", "malformed"),
        ("((angry, happy), (neutral, sad)", "malformed"),
        ("((angry, happy) (neutral, sad))", "malformed"),
        ("((angry, happy), neutral)", "'sad' once, not 0"),
        ("((angry, happy), (neutral, (sad, sad)))", "'sad' once, not 2"),
        ("((angry, happy), (neutral, glum))", "names 'glum'"),
    ],
)
def test_a_wrong_tree_is_refused(text, cause):
    with pytest.raises(TimbrelError, match=cause):
        parse_tree(text, LABELS)

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from charge_prediction.errors import InputError
from charge_prediction.scoring import METRICS, calibration_error, compare, score


def four(figures):
    return [figures[name] for name in METRICS]


def test_scores_worked_by_hand():
    # a: 2 hits, 3 predicted, 3 texts. b: 1, 2, 2. c: 0, 0, 1. No text has z, so it is in no average.
    figures = score([[charge] for charge in "aaabbc"], list("aabbaz"))
    assert four(figures) == pytest.approx([1 / 2, 7 / 18, 7 / 18, 7 / 18])
    assert list(figures["per_charge"]) == ["a", "b", "c"]
    assert figures["per_charge"]["c"] == {"precision": 0, "recall": 0, "f1": 0, "support": 1}


def test_macro_f1_is_the_mean_of_each_charges_f1():
    # a: P 1, R 1/3, F1 1/2. b: P 1/3, R 1, F1 1/2. The F1 of the two means would be 2/3.
    assert four(score([[charge] for charge in "aaab"], list("abbb"))) == pytest.approx([1 / 2, 2 / 3, 2 / 3, 1 / 2])


def test_any_of_several_charges_is_right_and_the_others_are_missed():
    # a: P 1, R 1. b: P 1, R 1/2, F1 2/3.
    assert four(score([["a", "b"], ["b"]], ["a", "b"])) == pytest.approx([1, 1, 3 / 4, 5 / 6])


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    gold, predicted = random.choice(list("abcdef"), 80).tolist(), random.choice(list("bcdefgh"), 80).tolist()
    macro = precision_recall_fscore_support(gold, predicted, labels=list("abcdef"), average="macro", zero_division=0)
    expected = [accuracy_score(gold, predicted), *macro[:3]]
    assert four(score([[charge] for charge in gold], predicted)) == pytest.approx(expected)


def right_on(count):
    return ["a"] * count + ["b"] * (100 - count)


def test_intervals_are_binomial_and_differences_are_paired():
    results = compare([["a"]] * 100, {"old": [right_on(50)], "new": [right_on(60)]}, draws=20_000)
    assert results["conditions"]["old"]["intervals"]["accuracy"] == pytest.approx([0.40, 0.60], abs=0.002)
    (difference,) = results["differences"]
    assert (difference["condition"], difference["against"]) == ("new", "old")
    assert difference["accuracy"] == pytest.approx(0.1)
    # The two differ on 10 texts, so a draw's gain is Binomial(100, 0.1). Unpaired, it would span -0.04..0.24.
    expected = binom.ppf([0.025, 0.975], 100, 0.1) / 100
    assert difference["intervals"]["accuracy"] == pytest.approx(expected, abs=0.011)


def test_a_macro_interval_matches_a_plain_loop():
    gold, predicted = np.array(list("aaabbbccdd")), np.array(list("aabbbccadb"))
    drawn = []
    for pick in np.random.default_rng(3).integers(10, size=(200, 10)):
        truth, guess = gold[pick], predicted[pick]
        f1 = [2 * sum((truth == c) & (guess == c)) / (sum(truth == c) + sum(guess == c)) for c in set(truth)]
        drawn.append(np.mean(f1))
    point = (2 / 3 + 4 / 7 + 1 / 2 + 2 / 3) / 4
    results = compare([[charge] for charge in gold], {"x": [predicted.tolist()]}, draws=200, seed=3)
    expected = point + np.quantile(drawn, [0.025, 0.975]) - np.mean(drawn)
    assert results["conditions"]["x"]["intervals"]["macro_f1"] == pytest.approx(expected)


def test_equal_conditions_differ_by_exactly_nothing():
    (difference,) = compare([["a"]] * 100, {"x": [right_on(70)], "y": [right_on(70)]})["differences"]
    assert list(difference["intervals"].values()) == [[0, 0]] * 4


def test_seeds_are_averaged():
    results = compare([["a"]] * 100, {"x": [right_on(50), right_on(70)]})
    assert results["conditions"]["x"]["accuracy"] == pytest.approx(0.6)


@pytest.mark.parametrize(("gold", "predicted"), [([], []), (["ab"], ["ab"]), ([[]], ["a"]), ([["a"]], ["a", "a"])])
def test_lists_that_do_not_fit_are_refused(gold, predicted):
    with pytest.raises(InputError):
        score(gold, predicted)


def test_calibration_error_weighs_each_bins_gap_by_its_texts():
    # The top bin holds 1.0 and 0.9 and is half right: a gap of 0.45. The other is right at 0.3: a gap of 0.7.
    error = calibration_error([["a"], ["b"], ["b", "a"]], ["a", "a", "a"], [1.0, 0.9, 0.3])
    assert error == pytest.approx((2 * 0.45 + 0.7) / 3)

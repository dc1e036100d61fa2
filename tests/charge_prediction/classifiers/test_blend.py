import json

import numpy as np
import pytest
import safetensors.numpy
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from scipy.special import softmax

from charge_prediction.classifiers import load_classifier
from charge_prediction.classifiers.blend import BlendClassifier
from charge_prediction.classifiers.calibration import calibrated, fit_calibration, fit_mix, folds
from charge_prediction.classifiers.evidence import credits
from charge_prediction.classifiers.examples import Examples
from charge_prediction.classifiers.ridge import centroids, concentration, ridge
from charge_prediction.classifiers.scorer import Scorer
from charge_prediction.classifiers.terms import count_grams
from charge_prediction.classifiers.tfidf import Tfidf
from charge_prediction.classifiers.views import USUAL_MIX
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError

TEXTS = ["有人偷走了我的钱包", "他骗取老人的存款", "司机醉酒驾驶"]
CHARGES = ["盗窃", "诈骗", "危险驾驶"]


def lay(text, charge, kind="original"):
    return Record(id=text, text=text, charges=[charge], style="lay", origin=Origin(kind=kind))


@pytest.fixture(scope="module")
def corpus(facts):
    return [*facts, lay("扒手、小偷", "盗窃", "glossary"), lay("骗子骗取了我的钱。", "诈骗")]


@pytest.fixture(scope="module")
def model(corpus):
    return BlendClassifier().fit(corpus)


def test_it_predicts_charges_with_and_without_a_description(model, facts):
    assert model.predict([*TEXTS, "遇到扒手"]) == [*CHARGES, "盗窃"]
    assert BlendClassifier().fit(facts[:6:3]).predict(TEXTS[:2]) == CHARGES[:2]


def test_every_text_gets_an_answer_whatever_its_length_or_batch(model):
    texts = ["", "☃", *TEXTS * 200]
    together = model.predict_proba(texts)
    assert together.sum(axis=1) == pytest.approx(1)
    assert together[-3:] == pytest.approx(model.predict_proba(TEXTS), abs=1e-5)
    assert model.assess(texts)[1] == [True, True, *[False] * 600]
    assert model.predict(["☃" * 20_000 + text for text in TEXTS]) == CHARGES
    assert model.predict([]) == model.assess([])[1] == []


def test_weight_is_repetition_and_order_is_nothing(corpus, model):
    def probabilities(records):
        return BlendClassifier().fit(records).predict_proba(TEXTS)

    weighted = probabilities([corpus[0].model_copy(update={"weight": 5}), *corpus[1:]])
    assert np.array_equal(weighted, probabilities([*corpus[::-1], *[corpus[0]] * 4]))
    assert not np.allclose(weighted, model.predict_proba(TEXTS))


def test_questions_of_no_crime_get_no_charge(model):
    questions = ["离婚后孩子归谁抚养？", "罚款应该去哪里交？", "我偷了一部手机，会判多久？"]
    assert model.assess(questions)[1] == [True, True, False]


def test_the_words_for_a_charge_are_its_own(model):
    theft, driving = model.words_for("他醉酒以后偷走了东西", ["盗窃", "危险驾驶"])
    assert (theft[0], driving[0]) == ("偷走", "醉酒")
    assert model.words_for("", ["盗窃"]) == model.words_for("☃", ["盗窃"]) == [[]]


def test_a_terms_credit_is_shared_among_its_characters():
    (pair,) = np.setdiff1d(count_grams("甲乙")[0], count_grams("乙 甲")[0])
    tfidf = Tfidf(np.array([pair]), np.ones(1, np.float32))
    scorer = Scorer(tfidf, np.array([[10, 2]], np.int8), np.ones(2, np.float32), np.zeros(2, np.float32))
    # The term leads the mean by 4, and stands twice.
    assert credits(scorer, "甲乙丙甲乙", [0])[:, 0] == pytest.approx([1, 1, 0, 1, 1])


def test_saving_changes_no_answer_and_missing_weights_are_refused(model, tmp_path):
    model.save(tmp_path / "model")
    loaded, texts = load_classifier(tmp_path / "model"), [*TEXTS, "怎么申请离婚？"]
    assert np.array_equal(loaded.predict_proba(texts), model.predict_proba(texts))
    assert loaded.assess(texts)[1] == [False, False, False, True]
    assert json.loads((tmp_path / "model/config.json").read_bytes())["settings"]["held_out"] == 1
    path = tmp_path / "model/model.safetensors"
    arrays = safetensors.numpy.load(path.read_bytes())
    for lost in "sharpness", "no_charge.slope", "no_charge.terms":
        path.write_bytes(safetensors.numpy.save({name: array for name, array in arrays.items() if name != lost}))
        with pytest.raises(InputError, match="do not fit"):
            load_classifier(tmp_path / "model")


def test_ridge_converges_on_the_closed_form():
    vectors, labels = np.random.default_rng(0).random((6, 4), np.float32), np.array([0, 0, 1, 1, 2, 2])
    weights = np.array([1.0, 3, 2, 2, 3, 1])
    weighted = vectors.T * weights
    expected = np.linalg.solve(weighted @ vectors + np.eye(4), weighted @ (np.eye(3)[labels] - 1 / 3))
    assert ridge(csr_matrix(vectors), labels, weights, steps=20) == pytest.approx(expected, abs=1e-4)


def test_centroids_and_concentration_match_worked_values():
    vectors, labels = csr_matrix(np.array([[1, 0], [0, 1], [0, 1]], np.float32)), np.array([0, 0, 1])
    assert centroids(vectors, labels, np.array([3.0, 4, 0])).toarray().ravel() == pytest.approx([0.6, 0.8, 0, 0])
    # With four texts added to each charge, the first term is shared 12 to 4, whose entropy is 0.8113 bits.
    counts = csr_matrix(np.array([[1, 1], [0, 1]], np.float32))
    assert concentration(counts, np.array([0, 1]), np.array([8.0, 8])) == pytest.approx([0.1887, 0], abs=1e-4)


def test_only_lay_texts_and_a_few_glossary_sentences_are_held_out(facts):
    extra = [lay(text, "盗窃") for text in ("a", "b", "c")] + [lay("改写。", "盗窃", "transferred"), lay("火", "放火")]
    extra += [lay(text, "盗窃", "glossary") for text in ("d。", "e。", "f。", "a、b")]
    examples = Examples.of([*facts, *extra])
    held = {text: fold for text, fold in zip(examples.texts, folds(examples), strict=True) if fold >= 0}
    assert held == {"a": 0, "b": 1, "c": 0, "d。": 0, "e。": 1}


def drawn(logits, random):
    return (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def test_each_length_gets_the_temperature_and_levelling_that_made_its_labels():
    random = np.random.default_rng(0)
    scores, texts = random.normal(scale=4, size=(40_000, 4)), ["短"] * 20_000 + ["长" * 700] * 20_000
    lead = ((scores.max(axis=1) - scores.mean(axis=1)) / 10).clip(min=0.1)
    labels = drawn(scores * (np.repeat([0.2, 0.5], 20_000) / np.sqrt(lead))[:, None], random)
    assert fit_calibration(scores, labels, texts) == pytest.approx([0.2, 0.5, 0.5], rel=0.08)


def test_levelling_damps_a_text_whose_best_charge_leads_by_far():
    # The leads over the mean are 10 and 40, so the second text is multiplied by 0.1 / sqrt(4).
    scores, texts = np.array([[10.0, -10], [40, -40]]), ["长" * 700] * 2
    expected = softmax(np.array([[1, -1], [2, -2]]), axis=1)
    assert calibrated(scores, texts, np.array([9, 0.1, 0.5])) == pytest.approx(expected)


def test_a_folder_without_levelling_answers_by_its_temperature_and_one_slope(model, tmp_path):
    model.save(tmp_path)
    (weights,) = tmp_path.glob("*.safetensors")
    arrays = load_file(weights)
    del arrays["levelling"], arrays["no_charge.total_slope"]
    save_file(arrays | {"sharpness": np.array([0.3, 0.3])}, weights)
    scorer, older = Scorer.of(arrays, len(model.charges), tmp_path), load_classifier(tmp_path)
    scores = scorer.scores(scorer.tfidf.weigh([count_grams(text) for text in TEXTS]))
    assert older.predict_proba(TEXTS) == pytest.approx(softmax(0.3 * scores, axis=1), abs=1e-6)
    assert older._model.gate.slopes.tolist() == [arrays["no_charge.slope"][0], 0]


def test_the_mix_follows_the_lay_texts_and_is_the_usual_one_without_them():
    random, true = np.random.default_rng(0), np.array([30, 20, 20, 10, 10])
    scores = random.normal(scale=0.04, size=(4000, 4, 5))
    assert fit_mix(scores, drawn(scores @ true, random), ["长" * 700] * 4000) == pytest.approx(true, rel=0.15)
    assert fit_mix(scores[:0], np.array([], int), []) == pytest.approx(list(USUAL_MIX.values()))


def test_a_view_gains_nothing_by_knowing_which_charges_have_lay_examples():
    scores = np.zeros((50, 4, 5))
    scores[:, :2, -1] = 0.1
    assert fit_mix(scores, np.arange(50) % 2, ["长" * 700] * 50) == pytest.approx(list(USUAL_MIX.values()), rel=1e-3)

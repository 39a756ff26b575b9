import json

import pytest

from issuesmith_models.sentence_roles import Classifier, load_shipped_classifier
from issuesmith_training.classifiers import sentence_roles
from issuesmith_training.classifiers.common_words import MIN_PROJECT_COUNT, find_common_words

SENTENCES = {
    "observed": "The window crashes and shows an error.",
    "expected": "The list should keep its order.",
    "steps": "Click the second button.",
}


def predict_role(classifier, sentence):
    scores = classifier(sentence)
    return max(scores, key=scores.get)


@pytest.mark.parametrize("role", SENTENCES)
def test_shipped_weights(role):
    assert predict_role(load_shipped_classifier(), SENTENCES[role]) == role


def test_recipe_writes_weights_that_inference_reads(tmp_path, capsys):
    labelled = [
        {"text": text, "roles": [sentence_roles.ROLE_TAGS[role]]}
        for role, text in SENTENCES.items()
    ]
    rows = [{"repo": name, "body": "", "sentences": labelled * 4} for name in "abc"]
    data, out = tmp_path / "roles.jsonl", tmp_path / "roles.json"
    data.write_text("\n".join(map(json.dumps, rows)))

    sentence_roles.main(data, out)

    classifier = Classifier(json.loads(out.read_text())["weights"])
    assert [predict_role(classifier, text) for text in SENTENCES.values()] == list(SENTENCES)
    assert "| All | 36 | 1.00 / 1.00 |" in capsys.readouterr().out


def test_held_out_project_is_unseen():
    examples = [
        sentence_roles.Example(p, t, (sentence_roles.ROLE_TAGS[r],))
        for p in "abc"
        for r, t in SENTENCES.items()
    ]
    examples += [sentence_roles.Example(project, "zebra", ()) for project in "ab"]
    classifiers = sentence_roles.fit_leave_one_project_out(examples * 4)
    assert "zebra" in classifiers["c"].weights
    assert "zebra" not in classifiers["a"].weights


def test_find_common_words_omits_single_project_word():
    reports = [{"repo": n, "body": "It fails for Ann today."} for n in range(MIN_PROJECT_COUNT)]
    reports += [{"repo": 0, "body": "Our globex fails."}] * MIN_PROJECT_COUNT
    assert find_common_words(reports) == ["fails", "for"]

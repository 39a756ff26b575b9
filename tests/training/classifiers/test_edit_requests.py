from random import Random

from issuesmith_features.templates.edits.model import load_request_model
from issuesmith_features.templates.edits.schema import Action
from issuesmith_training.classifiers.edit_requests import ExampleGenerator, fit_classifier


def test_shipped_model_matches_seed_phrasings():
    examples = list(ExampleGenerator(Random(1)).generate_examples(samples_per_phrasing=1))
    model = load_request_model()
    assert {example.action for example in examples} == set(model.action.classes) == set(Action)
    correct_count = sum(model.classify_clause(e.tokens)[0] == e.action for e in examples)
    assert correct_count / len(examples) > 0.95


def test_fit_classifier_exports_binary_weights():
    classifier = fit_classifier([(["on"], "enable"), (["off"], "disable")] * 20, l2_penalty=0.1)
    assert classifier.predict_probabilities(["on"])["enable"] > 0.9
    assert classifier.predict_probabilities(["off"])["disable"] > 0.9

from issuesmith_training.classifiers.project_type import build_examples, fit_classifier


def build_example(index, type_id, description):
    row = {"repo": f"acme/p{index}", "type": type_id, "description": description}
    return build_examples(row | {"paths": [], "files": {}})[0]


def test_fit_classifier_learns_words_that_no_signal_matches():
    descriptions = {"game": "Slay dragons", "firmware": "Flash the thermostat"}
    examples = [
        build_example(index, type_id, description)
        for index in range(4)
        for type_id, description in descriptions.items()
    ]
    classifier = fit_classifier(examples)
    for type_id, description in {"game": "Tame dragons", "firmware": "A thermostat"}.items():
        example = build_example(9, type_id, description)
        assert not any(example.signal_scores.values())
        probabilities = classifier.predict_probabilities(example.signal_scores, example.features)
        assert max(probabilities, key=probabilities.get) == type_id

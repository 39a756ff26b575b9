import json

from issuesmith_models.thread_roles import THREAD_ROLES, ThreadRoleClassifier
from issuesmith_training.classifiers.thread_roles import train_classifier


def test_trained_weights_predict_each_role(tmp_path):
    rows = [
        {"text": f"A typical {role} sentence.", "roles": [role], "thread": index}
        for index in range(10)
        for role in THREAD_ROLES
    ]
    data, output = tmp_path / "sentences.jsonl", tmp_path / "weights.json"
    data.write_text("\n".join(map(json.dumps, rows)))
    train_classifier(data, output)
    classifier = ThreadRoleClassifier(json.loads(output.read_text())["weights"])
    for role in THREAD_ROLES:
        probabilities = classifier.predict_roles(f"Another {role} sentence.")
        assert max(probabilities, key=probabilities.get) == role

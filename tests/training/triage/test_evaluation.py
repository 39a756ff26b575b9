import json

import numpy as np

from issuesmith_features.triage.duplicates import load_duplicate_model
from issuesmith_features.triage.pipeline import replay_tracker
from issuesmith_training.triage import duplicates
from issuesmith_training.triage.datasets import Dataset
from issuesmith_training.triage.fitting import Query, fit_ranker
from tests.support.triage import WordEmbedder, generate_words


def test_ranker_learns_the_informative_feature():
    generator, queries = np.random.default_rng(0), []
    for _ in range(200):
        signal, noise = generator.normal(size=(2, 6))
        features = {"signal": 100 - 0.01 * signal, "noise": 50 * noise}
        queries.append(Query(features, signal == signal.max()))
    ranker = fit_ranker(queries[:150])
    hits = [q.is_duplicate[ranker.compute_logits(q.features).argmax()] for q in queries[150:]]
    assert np.mean(hits) > 0.9


def test_evaluation_predicts_what_a_replay_prints(tmp_path):
    rows = [
        {
            "number": number,
            "title": generate_words(number % 40, 3),
            "body": f"{generate_words(number % 40, number // 5)} {generate_words(-number, 9)}",
            "created_at": 1_700_000_000 + 3600 * number,
        }
        for number in range(1, 61)
    ]
    path = tmp_path / "tracker.json"
    path.write_text(json.dumps(rows))
    dataset = Dataset(path, WordEmbedder(), tmp_path / "cache")
    retrievals = duplicates.retrieve_all_candidates(dataset)
    predictions = duplicates.predict_duplicates(dataset, retrievals, load_duplicate_model())
    replayed = list(replay_tracker(dataset.tracker.issues, WordEmbedder()))[1:]
    assert any(result.duplicates for result in replayed)
    for prediction, result in zip(predictions, replayed, strict=True):
        assert [match.number for match in prediction.matches[:3]] == result.candidates
        assert [match.number for match in prediction.hints] == result.duplicates

from issuesmith_training.classifiers.salience import fit_weights
from issuesmith_training.summary.reports import ReportRow
from tests.support.tiny_llama import PARTS


def test_fit_weights_favors_repeated_words_and_omits_names(chat_tokenizer):
    rows = [
        ReportRow(
            repo=f"owner/{project}",
            title=f"Broken {part} for {project}" if project == "gus" else f"Broken {part}",
            body=f"The {other} is fine. The {part} hums. Mend the {part}. Ask {project}.",
        )
        for project in "ann bob cat dan eve fay gus hal".split()
        for part in PARTS
        for other in PARTS
        if other != part
    ]
    weights = fit_weights(rows, chat_tokenizer, 200)
    assert weights["<in excerpt>"] > 0.3
    assert not [name for name in weights if "gus" in name]

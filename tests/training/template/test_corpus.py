import json

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith_training.template.corpus import load_corpus, preprocess_templates
from tests.training.template.rows import FORM, build_markdown, build_row, build_samples


def test_each_dropped_row_is_counted_under_its_reason():
    rows = [
        build_row(build_markdown()),
        build_row("\ufeff" + build_markdown().replace("\n", "  \r\n"), repo="other/project"),
        build_row("Tell us what happened."),
        build_row(build_markdown(body="")),
        build_row(build_markdown(body="请描述你遇到的问题")),
        build_row("name: [", path="bug.yml"),
        build_row("blank_issues_enabled: true", path="config.yml"),
    ]
    corpus = preprocess_templates({"train": rows})
    assert len(corpus.splits["train"]) == 1
    assert corpus.dropped == dict.fromkeys(
        [
            "a duplicate",
            "no name or about",
            "no body",
            "not in Latin script",
            "unreadable",
            "a config.yml",
        ],
        1,
    )


def test_preprocess_keeps_emoji_and_accents():
    assert build_samples(build_row(build_markdown("🐛 Problème")))


def test_test_template_is_never_trained_on():
    splits = preprocess_templates(
        {"train": [build_row(build_markdown())], "test": [build_row(build_markdown())]}
    ).splits
    assert (len(splits["train"]), len(splits["test"])) == (0, 1)


def test_personal_details_become_tokens():
    body = "Is Sprocket CLI at https://acme.dev/a? Mail a@acme.dev, @bob or @Eve. ![x](x.png)"
    text = build_markdown("sprocket-cli bug", body, "assignees: ada, bob\n")
    (sample,) = build_samples(build_row(text, repo="acme/sprocket-cli"))
    assert sample.template.name == "<|Repo_Name|> bug"
    assert sample.template.assignees == ("USER_1", "USER_2")
    assert sample.text.endswith(
        "Is <|Repo_Name|> at <|URL|>? Mail <|Email|>, USER_2 or USER_3. <|Image|>"
    )


def test_anonymize_keeps_common_word_project_name():
    (sample,) = build_samples(
        build_row(build_markdown(body="List the requests that Requests sent."), repo="psf/requests")
    )
    assert sample.text.endswith("List the requests that <|Repo_Name|> sent.")


def test_form_becomes_markdown_with_whole_table():
    (sample,) = build_samples(build_row(FORM, path="crash.yml"))
    assert sample.text == (
        "---\nname: Crash report\nabout: The program stopped\ntitle: ''\nlabels: bug, crash\n"
        "assignees: ''\n---\n\nThanks for the report.\n\n### Version\n\n"
        "Which version are you running?\n\n### Platform\n\n- Linux\n- Windows"
    )


def test_one_file_is_split_as_in_the_paper(tmp_path):
    path = tmp_path / "templates.jsonl"
    path.write_text("\n".join(json.dumps(build_row(build_markdown(f"Bug {n}"))) for n in range(30)))
    splits = load_corpus([path], seed=1).splits
    assert {name: len(found) for name, found in splits.items()} == {
        "train": 24,
        "validation": 3,
        "test": 3,
    }
    assert splits == load_corpus([path], seed=1).splits != load_corpus([path], seed=2).splits


def test_rows_of_another_kind_are_refused(tmp_path):
    path = tmp_path / "train.jsonl"
    path.write_text('{"repo": "a/b", "title": "A report"}')
    with pytest.raises(IssuesmithError, match=r"train.jsonl:1: the row has no `path`"):
        load_corpus([tmp_path], seed=0)


def test_shared_templates(shared_data):
    splits = load_corpus([shared_data / "templates" / "validation.jsonl.gz"], seed=0).splits
    assert len(splits["validation"]) > 60
    assert not any("https://" in sample.text for sample in splits["validation"])

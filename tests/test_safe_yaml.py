import pytest

from issuesmith.safe_yaml import MAX_CHARACTERS, YamlError, load_yaml

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 15)
)
ALIAS_TOWER = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_each_value_has_its_line(start, newline):
    document = load_yaml(start + "a:\n  - b: 1\n    c: 2\non: 3\n---\n".replace("\n", newline))
    assert document.data == {"a": [{"b": 1, "c": 2}], True: 3}
    assert [document.find_line(p) for p in (["a", 0, "c"], ["a", 0, "gone"], [True], [])] == [
        3,
        2,
        4,
        1,
    ]


def test_merges_and_empty_files_are_read():
    document = load_yaml("a: &a {x: 1}\nb:\n  <<: *a\n  y: 2\n")
    assert (document.data["b"], document.find_line(["b", "y"])) == ({"x": 1, "y": 2}, 4)
    assert load_yaml("# nothing\n").data is None


@pytest.mark.parametrize(
    "text, cause",
    [
        ("a: 1\nname: Bug: crash\n", "line 2: not valid YAML"),
        ("a: 1\n---\nb: 2\n", "line 3: a stray `---`"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: 2024-13-45", "not valid YAML"),
        ("a: \0", "not valid YAML"),
        ("a: &a [*a]", "alias"),
        ("[" * 30 + "]" * 30, "levels deep"),
        ("[" * 100_000, "deep|depth"),
        (ALIAS_TOWER, "levels deep"),
        (ALIAS_BOMB, "aliases expanded"),
        ("#" * (MAX_CHARACTERS + 1), "characters"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_is_refused_with_its_cause(text, cause):
    with pytest.raises(YamlError, match=cause):
        load_yaml(text)

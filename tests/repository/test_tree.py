import pytest

from issuesmith.repository.config import InvalidConfigError
from issuesmith.repository.tree import read_config, read_repository_tree
from issuesmith_features.registry import REGISTRY

CONFIG_PATH = ".github/issuesmith.yml"


@pytest.fixture
def load_config(open_as_app):
    async def read(repository):
        tree = await read_repository_tree(await open_as_app(repository))
        return await read_config(tree, REGISTRY.config_model)

    return read


@pytest.mark.parametrize("path", [CONFIG_PATH, ".github/issuesmith.yaml", ".github/IssueSmith.YML"])
async def test_read_config_accepts_file_variants(local_github, load_config, path):
    files = {path: "summaries:\r\n  mode: off\r\n".encode("utf-8-sig")}
    repository = local_github.add_repository("acme/widget", files, default_branch="release/2.x")
    assert (await load_config(repository)).summaries.mode == "off"


@pytest.mark.parametrize("files", [None, {}], ids=["has files", "empty"])
async def test_owner_config_applies_without_installation(local_github, load_config, files):
    local_github.add_repository(
        "acme/.github", {CONFIG_PATH: "templates: off"}, default_branch="old"
    )
    config = await load_config(local_github.add_repository("acme/widget", files))
    assert (config.summaries.mode, config.templates.mode) == ("auto", "off")


async def test_repository_config_overrides_owner_config(local_github, load_config):
    local_github.add_repository("acme/.github", {CONFIG_PATH: "summaries: off\ntemplates: off"})
    own = local_github.add_repository("acme/widget", {CONFIG_PATH: "summaries: command"})
    config = await load_config(own)
    assert (config.summaries.mode, config.templates.mode) == ("command", "off")


@pytest.mark.parametrize("variant", ["private", "renamed"])
async def test_owner_defaults_require_public_github_repository(local_github, load_config, variant):
    owner_repository = local_github.add_repository("acme/.github", {CONFIG_PATH: "summaries: off"})
    if variant == "private":
        owner_repository.private = True
    else:
        local_github.rename_repository(owner_repository, "acme/attic")
    assert (await load_config(local_github.add_repository("acme/widget"))).summaries.mode == "auto"


@pytest.mark.parametrize("invalid_repository", ["acme/widget", "acme/.github"])
@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        ({CONFIG_PATH: "summaries:\n  mode: of"}, "line 2: `summaries.mode` cannot be `of`"),
        ({CONFIG_PATH: "summaries: off".encode("utf-16")}, "save it as UTF-8"),
        ({CONFIG_PATH: "#" * 300_000}, "shorten it"),
        ({CONFIG_PATH: "", ".github/issuesmith.yaml": "summaries: off"}, "keep one"),
        ({f"{CONFIG_PATH}/inside": ""}, "regular file"),
    ],
)
async def test_invalid_config_raises(
    local_github, load_config, invalid_repository, files, expected_message
):
    for name in ("acme/.github", "acme/widget"):
        repository = local_github.add_repository(
            name, files if name == invalid_repository else None
        )
    with pytest.raises(InvalidConfigError) as raised:
        await load_config(repository)
    assert expected_message in str(raised.value)
    assert invalid_repository in str(raised.value)


@pytest.mark.parametrize(("has_owner_defaults", "billed_calls"), [(True, []), (False, [404])])
@pytest.mark.parametrize("files", [None, {CONFIG_PATH: "templates: off"}])
async def test_config_is_revalidated_with_conditional_requests(
    local_github, load_config, has_owner_defaults, billed_calls, files
):
    if has_owner_defaults:
        local_github.add_repository("acme/.github")
    repository = local_github.add_repository("acme/widget", files)
    await load_config(repository)
    local_github.calls.clear()
    assert (await load_config(repository)).summaries.mode == "auto"
    assert [call.status for call in local_github.calls if call.status != 304] == billed_calls

    local_github.push(repository, {CONFIG_PATH: "summaries: off"})
    assert (await load_config(repository)).summaries.mode == "off"

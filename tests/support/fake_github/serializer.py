"""Adds the fields that GitHub's OpenAPI description requires and the client ignores."""

from issuesmith_cli.demo.fake_github.serializer import API_PATH, ResponseSerializer, build_id_fields

_EPOCH = "2024-01-01T00:00:00Z"
_USER_LINKS = (
    "avatar events followers following gists organizations received_events repos starred "
    "subscriptions"
)
_REPOSITORY_LINKS = (
    "archive assignees blobs branches clone collaborators comments commits compare contents "
    "contributors deployments downloads events forks git git_commits git_refs git_tags hooks "
    "issue_comment issue_events issues keys labels languages merges milestones notifications "
    "pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees"
)
_REPOSITORY_COUNTS = (
    "forks forks_count network_count stargazers_count subscribers_count watchers watchers_count"
)
_PULL_LINKS = "comments commits html issue review_comment review_comments self statuses"

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def build_links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def fill_fields(names, value=None):
    return dict.fromkeys(names.split(), value)


class CompleteSerializer(ResponseSerializer):
    def dump_user(self, login):
        if login is None:
            return None
        url = f"{self.web_url}{API_PATH}/users/{login}"
        return {
            **build_links(url, _USER_LINKS),
            "url": url,
            "html_url": f"{self.web_url}/{login}",
            "gravatar_id": "",
            "site_admin": False,
            **super().dump_user(login),
        }

    def dump_app(self, app):
        return {
            **fill_fields("created_at updated_at", _EPOCH),
            "description": None,
            "external_url": self.web_url,
            **super().dump_app(app),
        }

    def dump_installation(self, installation, app):
        url = f"{self.web_url}{API_PATH}/app/installations/{installation.id}"
        return {
            **build_links(url, "access_tokens html repositories"),
            "app_id": app.id,
            "app_slug": app.slug,
            "target_id": build_id_fields("U", installation.account)["id"],
            "target_type": "User",
            "single_file_name": None,
            "updated_at": installation.created_at,
            "suspended_by": self.dump_user(
                installation.account if installation.suspended else None
            ),
            **super().dump_installation(installation, app),
        }

    def dump_repository(self, repository):
        issues = repository.issues.values()
        open_count = sum(issue.state == "open" and issue.is_listed for issue in issues)
        return {
            **build_links(self.get_repository_url(repository), _REPOSITORY_LINKS),
            **fill_fields(_REPOSITORY_COUNTS, 0),
            **fill_fields("homepage language license mirror_url"),
            **fill_fields("disabled has_downloads has_pages has_projects has_wiki", False),
            **fill_fields("created_at updated_at pushed_at", _EPOCH),
            **fill_fields("open_issues open_issues_count", open_count),
            **super().dump_repository(repository),
        }

    def dump_label(self, repository, name):
        return {
            **fill_fields("archived_by"),
            "url": f"{self.get_repository_url(repository)}/labels/{name}",
            "archived_at": "2026-01-01T00:00:00Z" if name in repository.archived_labels else None,
            "color": "ededed",
            "default": False,
            **super().dump_label(repository, name),
        }

    def dump_issue(self, issue):
        data = super().dump_issue(issue)
        if "pull_request" in data:
            data["pull_request"] |= build_links(data["html_url"], "diff patch")
        links = build_links(data["url"], "comments events labels")
        return links | fill_fields("assignee milestone") | data

    def dump_comment(self, comment):
        url = f"{self.get_repository_url(comment.issue.repository)}/issues/comments/{comment.id}"
        contents = [content for _, content in comment.reactions]
        counts = {content: contents.count(content) for content in REACTIONS}
        return {
            "url": url,
            "reactions": {"url": f"{url}/reactions", "total_count": len(contents), **counts},
            "minimized": comment.minimized_reason and {"reason": comment.minimized_reason},
            **super().dump_comment(comment),
        }

    def dump_reaction(self, comment, reaction):
        login, content = reaction
        return {
            **build_id_fields("RE", f"{comment.id} {login} {content}"),
            "user": self.dump_user(login),
            "content": content,
            "created_at": comment.created_at,
        }

    def dump_event(self, issue, event):
        return {
            **build_id_fields("LE", event.id),
            **fill_fields("commit_id commit_url performed_via_github_app"),
            "url": f"{self.get_repository_url(issue.repository)}/issues/events/{event.id}",
            "event": event.action,
            "actor": self.dump_user(event.user),
            "label": {"name": event.label, "color": "ededed"},
            "created_at": event.created_at,
        }

    def dump_pull(self, pull):
        data = super().dump_pull(pull)
        url = data["url"]
        return {
            **build_links(url, "commits diff issue patch review_comment review_comments statuses"),
            **fill_fields("auto_merge merge_commit_sha mergeable merged_by"),
            **fill_fields("additions changed_files commits deletions review_comments", 0),
            "_links": {name: {"href": url} for name in _PULL_LINKS.split()},
            "mergeable_state": "unknown",
            "maintainer_can_modify": False,
            **data,
        }

    def dump_branch(self, repository, name, sha):
        return {
            "label": f"{repository.owner}:{name}",
            "user": self.dump_user(repository.owner),
            **super().dump_branch(repository, name, sha),
        }

    def dump_git_object(self, repository, kind, sha):
        data = super().dump_git_object(repository, kind, sha)
        if kind == "commit":
            data["html_url"] = f"{self.web_url}/{repository.full_name}/commit/{sha}"
        return data

    def dump_commit(self, repository, commit):
        author = {"name": commit.author, "email": "noreply@example.com", "date": commit.date}
        is_signed = commit.author.endswith("[bot]")
        return {
            "node_id": f"C_{commit.sha}",
            "author": author,
            "committer": author,
            "verification": {
                **fill_fields("signature payload verified_at"),
                "verified": is_signed,
                "reason": "valid" if is_signed else "unsigned",
            },
            **super().dump_commit(repository, commit),
        }

    def dump_listed_commit(self, repository, commit):
        """Add the authors' accounts. GitHub is the committer of a commit that an App creates."""
        data = self.dump_commit(repository, commit)
        committer = "web-flow" if data["verification"]["verified"] else commit.author
        return {
            **{name: data[name] for name in ("sha", "url", "html_url", "node_id", "parents")},
            **build_links(data["url"], "comments"),
            "commit": {**data, "comment_count": 0},
            "author": self.dump_user(commit.author),
            "committer": self.dump_user(committer),
        }

"""Prepares a snapshot's paths and texts for signal matching."""

from dataclasses import replace

from issuesmith.repository.snapshot import MAX_FILE_BYTES, Snapshot
from issuesmith_features.templates.detection.readme import extract_introduction
from issuesmith_features.templates.detection.rules import load_detection_rules
from issuesmith_features.templates.detection.signals import Signal, SignalSources, format_code
from issuesmith_features.templates.snapshot import file_selection

_DESCRIPTION = Signal(
    file="{pyproject.toml,setup.cfg,setup.py,package.json,Cargo.toml,composer.json,pubspec.yaml}",
    text=r"""^[ \t]{0,4}"?description"? ?[:=] ?["']?([^"\n]{10,300})""",
)


def build_sources(snapshot: Snapshot) -> SignalSources:
    paths = file_selection.filter_relevant_paths((*snapshot.paths, *snapshot.files))
    listing, names = "\n".join(paths), file_selection.get_name_variants(snapshot.name)
    texts = {
        path: snapshot.files[path][:MAX_FILE_BYTES].removeprefix("\ufeff").replace("\r\n", "\n")
        for path in file_selection.select_files(paths, snapshot.name)
        if path in snapshot.files
    }
    readme_path = next(filter(file_selection.is_readme, texts), "")
    guide_paths = [readme_path, *file_selection.match_globs(load_detection_rules().guides, listing)]
    readme = (readme_path, texts.get(readme_path, ""))
    sources = SignalSources(
        name=snapshot.name.rpartition("/")[2],
        names=names,
        listing=listing,
        files={path: text for path, text in texts.items() if path not in guide_paths},
        guides={path: text for path, text in texts.items() if path in guide_paths},
        about={
            format_code(readme_path): extract_introduction(*readme),
            "the repository's description": snapshot.description,
            "the repository's topics": ", ".join(snapshot.topics),
        },
        readme=readme,
        manifests={p: texts.get(p, "") for p in file_selection.find_manifests(listing, names)},
    )
    if description := sources.find([_DESCRIPTION]):
        return replace(
            sources, about={**sources.about, "the package's description": description.value}
        )
    return sources

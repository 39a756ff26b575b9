"""Repository data that all features share: config, trees, labels and templates."""

CONFIG_NAMES = ("issuesmith.yml", "issuesmith.yaml")

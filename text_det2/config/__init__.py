"""The plugin's config keys."""

import json

import pytest

from text_det2.formats import read_labels


@pytest.fixture
def read(tmp_path_factory):
    """Reads one file's content, or a folder given as {name: content}. Lists and dicts are JSON."""

    def write_and_read(files, name=None, **options):
        folder = tmp_path_factory.mktemp("labels")
        for file_name, content in ({name: files} if name else files).items():
            content = json.dumps(content) if isinstance(content, dict | list) else content
            (folder / file_name).parent.mkdir(parents=True, exist_ok=True)
            (folder / file_name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return read_labels(folder / name if name else folder, **options)

    return write_and_read


@pytest.fixture
def words():
    """A record's regions as (flat points to two decimals, text, don't-care)."""
    return lambda record: [
        (region.polygon.round(2).ravel().tolist(), region.text, region.ignore)
        for region in record.regions
    ]

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets, label samples and reference scores."""
    folder = os.environ.get("TEXT_DET2_SHARED")
    if not folder:
        pytest.skip("TEXT_DET2_SHARED is not set")
    assert Path(folder).is_dir(), f"TEXT_DET2_SHARED names no folder: {folder}"
    return Path(folder).resolve()

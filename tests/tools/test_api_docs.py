import runpy

import pytest

import text_det2


@pytest.mark.training
def test_the_api_page_is_what_its_script_writes_and_has_every_public_name(repository):
    page = (repository / "docs/api.md").read_text("utf-8")
    assert runpy.run_path(repository / "tools/api_docs.py")["page"]() == page, "run the script"
    assert all(f"`{name}`\n" in page for name in set(text_det2.__all__) - {"model_zoo"})
    assert "    threshold: float | None = None,\n" in page

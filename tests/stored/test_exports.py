def test_an_export_finds_its_recorded_words(family, assert_finds_recorded_words):
    assert_finds_recorded_words(family / "export")

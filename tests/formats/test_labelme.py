def test_shapes(read, words, caplog):
    shapes = [
        {"label": "a", "shape_type": "rectangle", "points": [[9, 1], [1, 5]]},
        {"label": "###", "points": [[1, 1], [9, 1], [5, 8]]},
        {"label": "text", "description": "b", "points": [[1, 1], [9, 1], [5, 8]]},
        {"label": "c", "shape_type": "circle", "points": [[1, 1], [2, 2]]},
    ]
    (record,) = read({"shapes": shapes, "imagePath": "..\\img\\a.jpg"}, "a.json")
    assert record.name == "../img/a.jpg"
    assert words(record) == [
        ([1, 1, 9, 1, 9, 5, 1, 5], "a", False),
        ([1, 1, 9, 1, 5, 8], None, True),
        ([1, 1, 9, 1, 5, 8], "b", False),
    ]
    assert "shape 4: a circle" in caplog.text

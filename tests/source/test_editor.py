from migrate.source import Editor, read_text


def editing(text):
    document = read_text("x", text)
    return document.root, Editor(document)


def test_an_insertion_takes_the_indentation_of_its_siblings():
    root, editor = editing("a:\n     b: 1   # one\n\nc:  2\n")
    editor.insert(root["a"], None, "d:\n  - 3")
    assert editor.result() == "a:\n     b: 1   # one\n     d:\n       - 3\n\nc:  2\n"


def test_a_removed_key_takes_its_comments_along():
    root, editor = editing("a: 1\n# about b\nb: 2 # two\n# about c\nc: 3\n")
    editor.remove(root["b"])
    assert editor.result() == "a: 1\n# about c\nc: 3\n"


def test_a_flow_mapping_that_grows_is_written_out():
    root, editor = editing("a: {b: 1} # one\n")
    editor.insert(root["a"], None, "c: 2")
    assert editor.result() == "a: # one\n  b: 1\n  c: 2\n"


def test_a_blank_line_does_not_join_an_inserted_scalar():
    root, editor = editing("a:\n  b: 1\n\nc: 2\n")
    editor.insert(root["a"], None, "d: |+\n  kept")
    assert read_text("x", editor.result()).data["a"]["d"] == "kept\n"


def test_a_blank_line_does_not_join_the_scalar_before_a_removed_key():
    root, editor = editing("a: |+\n  kept\nb: 1\n\nc: 2\n")
    editor.remove(root["b"])
    assert read_text("x", editor.result()).data == {"a": "kept\n", "c": "2"}


def test_each_of_several_insertions_decides_about_its_own_blank_line():
    root, editor = editing("a:\n  b: 1\n\nc:\n  b: 2\n\ne:\n  b: 3\n\nf: 4\n")
    for key, text in {"a": "d: +1", "c": "d: |+\n  kept", "e": "d: 5"}.items():
        editor.insert(root[key], None, text)
    assert editor.result() == (
        "a:\n  b: 1\n  d: +1\n\nc:\n  b: 2\n  d: |+\n    kept\ne:\n  b: 3\n  d: 5\n\nf: 4\n"
    )

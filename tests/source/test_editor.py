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


def test_changes_in_place_keep_quotes_comments_and_flow_style():
    document = read_text("x", "'a': {b: \"old/x\", c: 1, d: 2}  # one\n\n# two\n\ne: 3\n")
    editor, a = Editor(document), document.root["a"]
    editor.rename(a, "z", keep_quotes=True)
    editor.set_value(a["b"], "new/y")
    editor.cut(a, a["c"])
    editor.add_after(a["d"], ["f: 4"])
    editor.replace_comment(document.source.comments[0], "# [ios] one")
    editor.remove_comment(document.source.comments[1])
    editor.rekey(document.root["e"], ["ios", "web"])
    assert editor.result() == "'z': {b: \"new/y\", d: 2, f: 4}  # [ios] one\n\nios: 3\nweb: 3\n"


def test_a_change_in_place_survives_unfolding():
    document = read_text("x", "a: {b: 1, c: 2}\nd: 3\n")
    editor, a = Editor(document), document.root["a"]
    editor.rename(a, "z")
    editor.rename(a["b"], "y")
    editor.remove(a["c"])
    editor.rename(document.root["d"], "x")
    assert editor.result() == "z:\n  y: 1\nx: 3\n"


def test_unnesting_undoes_nesting():
    text = "id: x\nrequired:\n    - a  # one\n# two\nforbidden: []\n"
    document = read_text("x", text)
    editor = Editor(document)
    editor.nest(document.root.children[1:], ["ios"])
    nested = editor.changed()
    assert nested.data == {"id": "x", "ios": {"required": ["a"], "forbidden": []}}
    editor = Editor(nested)
    editor.unnest(nested.root["ios"])
    assert editor.result() == text

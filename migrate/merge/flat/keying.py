"""Put the flat body of one waypoint or edge under its classifiers.

    required:                ios:
      - text: Cart     ->      required:
                                 - text: Cart

    tools:                   ios:
      - back: {}       ->      - back: {}

Everything else in the file stays, if only as a comment.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.lineage import ALL
from migrate.merge.unused import keep_as_comment
from migrate.model.keyed import WAYPOINT_HEADER_KEYS, KeyedFile, read_keyed_file
from migrate.model.platform import PLATFORM_KEYS, flat_platforms, is_classifier
from migrate.schema import require_loading
from migrate.source import Editor, Node, as_comment


@dataclass(frozen=True, eq=False)
class Keying:
    """A waypoint or an edge, and what keying it changes. By default that is nothing."""

    file: KeyedFile
    new_keys: Sequence[str] = ()  # the classifiers that its flat body goes under
    misplaced: Sequence[Node] = ()  # the root keys that become comments

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def classifiers(self) -> list[str]:
        """The classifiers that the file has afterwards."""
        return [*self.file.bodies, *self.new_keys]


def plan_keying(file: KeyedFile, options: Options) -> Keying:
    """Decide where the file's flat body goes.

    Raises Refusal if the file does not load, or its platform is unknown.
    """
    if not file.is_legacy:
        return Keying(file)
    require_loading(file.document)
    return Keying(file, _choose_keys(file, options), _find_misplaced(file, options))


def report_keying(keying: Keying, ledger: Ledger) -> None:
    """Warn of the keys that become comments, and of a keyed edge that gets no script."""
    for node in keying.misplaced:
        message = f"`{node.key}` would be read as a classifier, so it is {ledger.fate}."
        if node.key in PLATFORM_KEYS:
            message += " The classifier keys say the platform now."
        ledger.warn(node, "kept-as-comment", message)
    if keying.new_keys and not keying.file.is_waypoint and not ledger.options.in_trailmap:
        message = (
            "A keyed body runs as a script in its trailmap, and this file is in none. Move it into "
            "one and convert again, or leave it flat with --no-keyed-bodies."
        )
        ledger.warn(keying.file.flat[0], "keyed-body", message)


def key_waypoint(keying: Keying) -> str:
    """Return the waypoint's text, with `required` and `forbidden` under the new keys."""
    document = keying.file.document
    editor = Editor(document)
    if keying.new_keys:
        editor.nest(keying.file.flat, keying.new_keys)
    if keying.misplaced:
        editor = Editor(editor.changed())
        _comment_out(editor, keying.misplaced)
    # A keyed waypoint may lack a header key, but does not load with an empty one, like `route:`.
    empty_keys = [key for key in WAYPOINT_HEADER_KEYS if document.data.get(key, "") is None]
    if empty_keys:
        editor = Editor(editor.changed())
        _drop_empty(editor, empty_keys)
    return editor.result()


def key_edge(keying: Keying) -> str:
    """Return the edge's text, with the new keys in place of `tools`."""
    file = comment_out_misplaced(keying).file
    editor = Editor(file.document)
    editor.rekey(file.flat[0], keying.new_keys)
    return editor.result()


def comment_out_misplaced(keying: Keying) -> Keying:
    """Return the keying with its misplaced keys turned into comments, and its body still flat."""
    if not keying.misplaced:
        return keying
    editor = Editor(keying.file.document)
    _comment_out(editor, keying.misplaced)
    return Keying(read_keyed_file(editor.changed()), keying.new_keys)


def _choose_keys(file: KeyedFile, options: Options) -> list[str]:
    """Return the classifiers for a flat body. Raises Refusal if they are unknown, or taken."""
    if not file.flat:  # a waypoint that is legacy only for its `platforms`
        return []
    body = file.flat[0]
    keys = flat_platforms(file.document, options)
    if not keys:
        if not options.release.all_key:
            stem, _, suffix = file.document.name.partition(".")
            raise body.refusal(
                "no-platform",
                f"Nothing says which platform `{body.key}` goes under. Pass --platform, or put it "
                f"in the file's name, as in {stem}.ios.{suffix}.",
            )
        keys = [ALL]
    for key in keys:
        if key in file.classifier_keys:
            cause = f"The flat `{body.key}` belongs under `{key}`, which this file already has."
            raise body.refusal("invalid-shape", f"{cause} Join the two, or remove one.")
    return keys


def _find_misplaced(file: KeyedFile, options: Options) -> list[Node]:
    """Return the root keys that have no place beside classifiers."""
    misplaced = []
    if file.is_waypoint:
        # Trailblaze would read `owner: cafe` as a classifier, and reject it for holding no block.
        if platforms := file.document.root.get("platforms"):
            misplaced.append(platforms)
        for node in file.classifier_keys.values():
            if not isinstance(node.data, dict):
                misplaced.append(node)
    else:
        # `platform: ios` would contradict a second body, and `ios: true` looks like a body.
        for node in file.header:
            if node.key in PLATFORM_KEYS or is_classifier(node.key or "", options):
                misplaced.append(node)
    return misplaced


def _comment_out(editor: Editor, root_keys: Sequence[Node]) -> None:
    """Turn these keys into comments. The nodes may be those of an earlier text of the document."""
    document = editor.document
    for earlier in root_keys:
        node = document.root[earlier.key or ""]
        editor.replace(node, keep_as_comment(document.name, node.text()))


def _drop_empty(editor: Editor, root_keys: Sequence[str]) -> None:
    """Remove these keys. One that has comments becomes a comment, to show what they are about."""
    for key in root_keys:
        node = editor.document.root[key]
        if node.comments or node.above:
            editor.replace(node, "\n".join(as_comment(node.text())))
        else:
            editor.remove(node)

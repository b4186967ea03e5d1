"""What the splits of trails and of keyed files share: their result, its names and comments."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from migrate.conversion import Conversion, kind_of
from migrate.findings import Finding
from migrate.ledger import Ledger
from migrate.source import Comment, Document, Editor, Node, as_comment, read_text

_LABELLED = re.compile(r"(?P<hashes>#+ ?)\[(?P<label>[^][]+)\](?: |$)(?P<text>.*)")
# Short enough for any file system, and with no separator or leading dot.
_FILE_SAFE = re.compile(r"\w[\w+-]{0,49}(?:\.[\w+-]{1,12}){0,3}")


@dataclass(frozen=True)
class SplitFiles:
    """The files that replace one file. They are not proved yet."""

    conversion: Conversion
    paths: Mapping[str, str]  # of each classifier's file; several may share one

    @classmethod
    def replacing(
        cls,
        source: Document,
        paths: Mapping[str, str],
        writes: Mapping[str, str],
        findings: Iterable[Finding],
    ) -> SplitFiles:
        """Return the result that makes these writes, and deletes the source unless it is one."""
        deletes = []
        if source.path not in writes:
            deletes.append(source.path)
        conversion = Conversion(
            kind=kind_of(source.name) or "trails",
            path=next(iter(paths.values())),
            sources=(source.path,),
            writes=writes,
            deletes=tuple(deletes),
            findings=tuple(findings),
        )
        return cls(conversion, paths)


def require_file_safe(keyed: Mapping[str, Node]) -> None:
    """Raise Refusal unless each classifier can be part of a file name on any file system."""
    seen: dict[str, str] = {}
    for key, node in keyed.items():
        if not _FILE_SAFE.fullmatch(key):
            cause = f"The classifier '{key}' cannot name a file. Use letters, digits, `-` and `_`."
            raise node.refusal("invalid-shape", cause)
        other = seen.setdefault(key.casefold(), key)
        if other != key:
            cause = f"'{other}' and '{key}' would name one file on macOS and Windows. Rename one."
            raise node.refusal("invalid-shape", cause)


class SplitLedger(Ledger):
    """Turns a value that a legacy file has no place for into a comment, and reports it.

    The caller writes the comments that stand above the value.
    """

    def comment_out_harmless(self, node: Node) -> str:
        """Return a value that changes no run as a comment, and warn of it."""
        message = f"`{node.key}` has no place in a legacy file, and stays as a comment."
        self.warn(node, "kept-as-comment", message)
        return "\n".join(as_comment(node.text()))

    def comment_out_unsupported(self, node: Node) -> str:
        """Return a value that may change the run as a comment. That takes `--accept`."""
        cause = f"`{node.key}` may change the run, but a legacy file can only have it as a comment."
        self.refuse_unless_accepted(node, "unsupported-key", cause, "Remove it")
        return "\n".join(as_comment(node.text()))

    def collect_warnings(self) -> tuple[Finding, ...]:
        """Return each warning once, however many files hold its value.

        Raises Refusal if there is an error.
        """
        self.findings = list(dict.fromkeys(self.findings))
        self.close()
        return tuple(self.findings)


def deliver_labelled_comments(texts: Mapping[str, str]) -> dict[str, str]:
    """Return each classifier's text, with only those labelled comments that name it.

    A merge turns a comment of the iOS file into `# [ios] Slow`. Here that becomes `# Slow` again
    in the iOS file, and leaves the others.
    """
    has_labels = any(_LABELLED.search(text) for text in texts.values())
    if not has_labels:
        return dict(texts)
    documents = {}
    comments_of = {}
    for key, text in texts.items():
        documents[key] = read_text("", text)
        comments_of[key] = {comment.text for comment in documents[key].source.comments}
    return {key: _deliver(key, document, comments_of) for key, document in documents.items()}


def _deliver(classifier: str, document: Document, comments_of: Mapping[str, Container[str]]) -> str:
    """Return one classifier's text, without its own labels and without the others' comments."""
    editor = Editor(document)
    last_removed: Comment | None = None
    for comment in document.source.comments:
        owners = _find_owners(comment, comments_of)
        if classifier in owners:
            unlabelled = _LABELLED.sub(r"\g<hashes>\g<text>", comment.text)
            editor.replace_comment(comment, unlabelled.rstrip())
            last_removed = None
        elif owners or _is_spacer_below(comment, last_removed, document):
            editor.remove_comment(comment)
            last_removed = comment
        else:
            last_removed = None
    return editor.result()


def _find_owners(comment: Comment, comments_of: Mapping[str, Container[str]]) -> list[str]:
    """Return the classifiers in a comment's label.

    Brackets that name no file with this comment are the author's own, as in `# [TODO] Fix`.
    """
    match = _LABELLED.fullmatch(comment.text)
    if match is None:
        return []
    names = [name.strip() for name in match["label"].split(",")]
    for name in names:
        if comment.text not in comments_of.get(name, ()):
            return []
    return names


def _is_spacer_below(comment: Comment, above: Comment | None, document: Document) -> bool:
    """Return whether a comment is a bare `#` below another, whose label holds for it too."""
    if above is None:
        return False
    return not document.text[above.end : comment.end].strip("# \n")

"""Comments in split files: values that a legacy file has no place for, and labelled comments."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping

from migrate.findings import Finding
from migrate.ledger import Ledger
from migrate.source import Comment, Document, Editor, Node, as_comment, read_text

_LABELLED = re.compile(r"(?P<hashes>#+ ?)\[(?P<label>[^][]+)\](?: |$)(?P<text>.*)")


class SplitLedger(Ledger):
    """Turns a value into a comment, and reports it. The comments above it are the caller's."""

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
    if len(texts) < 2 or not has_labels:
        return dict(texts)
    documents = {key: read_text("", text) for key, text in texts.items()}
    comments_of = {}
    for key, document in documents.items():
        comments_of[key] = {comment.text for comment in document.source.comments}
    return {key: _deliver(key, document, comments_of) for key, document in documents.items()}


def _deliver(classifier: str, document: Document, comments_of: Mapping[str, Container[str]]) -> str:
    editor = Editor(document)
    just_removed: Comment | None = None
    for comment in document.source.comments:
        previous, just_removed = just_removed, None
        match = _LABELLED.fullmatch(comment.text)
        named = []
        if match:
            named = [name.strip() for name in match["label"].split(",")]
        # Brackets that name no file with this comment are the author's own, as in `# [TODO] Fix`.
        if match and all(comment.text in comments_of.get(name, ()) for name in named):
            if classifier in named:
                editor.replace_comment(comment, (match["hashes"] + match["text"]).rstrip())
            else:
                editor.remove_comment(comment)
                just_removed = comment
        elif previous and not document.text[previous.end : comment.end].strip("# \n"):
            # A bare `#` has no label, and goes with the line above it.
            editor.remove_comment(comment)
            just_removed = comment
    return editor.result()

"""Turn a plan's findings into the decisions that `review` asks for, and answers into settings."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from migrate.findings import ACCEPTABLE, Finding
from migrate.lineage import GENERIC_NAMES, PLATFORMS, stem_of
from migrate.settings.globs import spell_glob
from migrate.settings.saving import SettingItem
from migrate.settings.table import Settings, read_settings
from migrate.settings.values import is_classifier
from migrate.workspace.batches import group_by

_ACCEPT_PROMPT = "Accept this, although a device will then run something else?"
_ACCEPT_PROMPTS = {
    "config-filled": "Accept that these devices gain what their file lacks?",
    "ignored-file": "Skip this and remove the rule, or accept that this file is passed over?",
    "not-checked-out": "Skip this and check the files out, or accept that they may break?",
    "old-pin": "Skip this and move the pin, or accept it because no trail runs on this version?",
}


@dataclass(frozen=True)
class Decision:
    """One question, however many findings it would settle."""

    key: Hashable  # the same in a later plan, so that it is asked once
    findings: Sequence[Finding]
    prompt: str
    # For each word that can be answered, what it saves.
    choices: Mapping[str, Sequence[SettingItem]] = field(default_factory=dict)
    # Reads an answer that is none of the choices. It raises ValueError if it cannot.
    read_text: Callable[[str], Sequence[SettingItem]] | None = None
    text_hint: str = ""  # tells the user what such an answer is
    settles_others: bool = False  # so the questions after it need a new plan
    lines: Sequence[str] = ()  # the text at each finding, where the user may edit it instead

    @property
    def code(self) -> str:
        """The code that its findings share."""
        return self.findings[0].code

    @property
    def shares_answers(self) -> bool:
        """Whether its answer can be that of other questions. Each tool needs a text of its own."""
        return self.code != "tools-block"

    def read_answer(self, answer: str) -> Sequence[SettingItem]:
        """Return what an answer saves: nothing for a skip. Raises ValueError if it is no answer."""
        if answer.lower() in ("", "s", "skip"):
            return ()
        for word, items in self.choices.items():
            if answer.lower() in (word, word[0]):
                return items
        if self.read_text is None:
            raise ValueError("that is none of the answers")
        return self.read_text(answer)


@dataclass(frozen=True)
class Review:
    """Makes the decisions for the findings of one plan."""

    root: Path  # of the plan
    settings_file: Path  # which need not exist yet
    settings: Settings

    def list_decisions(self, findings: Sequence[Finding]) -> list[Decision]:
        """Return the decisions in the order to ask them.

        The target comes first, then errors, the devices, possible matches and generated texts.
        Within each code, the decision that settles the most findings comes first.
        """
        by_code = defaultdict(list)
        for found in findings:
            is_open_error = found.severity == "error" and not found.is_firm
            is_open_question = found.question is not None and not found.accepted
            if is_open_error or is_open_question:
                by_code[found.code].append(found)

        targets = [_ask_for_target(found) for found in by_code["pin-conflict"]]
        errors = self._ask_about_names(by_code["ambiguous-name"])
        errors += self._ask_about_platforms(by_code["no-platform"])
        for code in ACCEPTABLE:
            for directory, group in group_by(by_code[code], _get_directory).items():
                errors.append(self._ask_to_accept(code, directory, group))
        for path, group in group_by(by_code["stale-reference"], _get_path).items():
            errors.append(self._ask_about_breaks(path, group))
        devices = self._ask_for_devices(by_code["fallback-changed"])
        matches = _ask_about_matches(by_code["possible-match"])
        wordings = _ask_for_wordings(by_code["tools-block"])

        unsorted = [*targets, *errors, *devices, *matches, *wordings]
        decisions = []
        for section in group_by(unsorted, lambda decision: decision.code).values():
            decisions += sorted(section, key=lambda decision: -len(decision.findings))
        return decisions

    def _ask_about_names(self, findings: Iterable[Finding]) -> list[Decision]:
        """Ask, once for each file name, whether it names a device or a test."""
        decisions = []
        for name, group in group_by(findings, _get_file_name).items():
            choices = {}
            if is_classifier(stem_of(name)):
                choices["device"] = [SettingItem("classifier", stem_of(name))]
            choices["test"] = [SettingItem("named", self._spell(found.path)) for found in group]
            prompt = f"Is {name} the file of a device, or a test of its own?"
            decisions.append(Decision(("name", name), group, prompt, choices, settles_others=True))
        return decisions

    def _ask_about_platforms(self, findings: Sequence[Finding]) -> list[Decision]:
        """Ask for a platform, once for each directory of files or of bundles."""
        decisions = []
        for directory, group in group_by(findings, _get_suite_directory).items():
            if self._can_answer_for_directory(directory, group, findings):
                globs = [self._spell(directory)]
            else:
                globs = [self._spell(found.path) for found in group]
            decisions.append(self._ask_for_platform(directory, group, globs))
        return decisions

    def _can_answer_for_directory(
        self, directory: str, group: Sequence[Finding], findings: Sequence[Finding]
    ) -> bool:
        """Return whether one glob for the directory can stand for the files of the group.

        It must not also answer for a deeper directory, which gets a question of its own.
        """
        if len(group) == 1:
            return False
        prefix = posixpath.join(directory, "")
        findings_below = sum(found.path.startswith(prefix) for found in findings)
        is_under_settings = (self.root / directory).is_relative_to(self.settings_file.parent)
        return findings_below == len(group) and is_under_settings

    def _ask_for_platform(
        self, directory: str, group: Sequence[Finding], globs: Sequence[str]
    ) -> Decision:
        def read_platform(answer: str) -> list[SettingItem]:
            names = self._read_classifiers(answer)
            if len(names) != 1:
                raise ValueError("expected one classifier")
            return [SettingItem("platform", names[0], key=glob) for glob in globs]

        prompt = "Which platform is it for?"
        if len(group) > 1:
            prompt = "Which platform are these files for?"
        hint = f"{', '.join(PLATFORMS)} or a classifier"
        key = ("platform", directory)
        return Decision(key, group, prompt, read_text=read_platform, text_hint=hint)

    def _ask_to_accept(self, code: str, directory: str, group: Sequence[Finding]) -> Decision:
        """Ask whether to accept an error in the files of one directory."""
        paths = dict.fromkeys(found.path for found in group)
        items = [SettingItem("accept", f"{code}:{self._spell(path)}") for path in paths]
        prompt = _ACCEPT_PROMPTS.get(code, _ACCEPT_PROMPT)
        return Decision((code, directory), group, prompt, {"accept": items})

    def _ask_for_devices(self, findings: Sequence[Finding]) -> list[Decision]:
        """Ask once which devices the team runs, if only blaze.yaml served some platform."""
        if not findings:
            return []

        def read_devices(answer: str) -> list[SettingItem]:
            return [SettingItem("devices", name) for name in self._read_classifiers(answer)]

        prompt = (
            "Which devices do you run? Each then keeps these tests too. "
            "Skip this if they are only for the platforms that have a file."
        )
        hint = "your devices, such as android-phone,ios-iphone,ios-ipad"
        decision = Decision(
            "devices", findings, prompt, read_text=read_devices, text_hint=hint, settles_others=True
        )
        return [decision]

    def _ask_about_breaks(self, path: str, group: Sequence[Finding]) -> Decision:
        """Show the lines of one script that would break, and ask whether to go on regardless."""
        try:
            text = (self.root / path).read_text("utf-8-sig", errors="replace")
        except OSError:
            text = ""
        by_number = dict(enumerate(text.split("\n"), 1))
        lines = [by_number.get(found.line, "").strip() for found in group]
        accept = [SettingItem("accept", f"stale-reference:{self._spell(path)}")]
        prompt = "Skip this and edit the file, or accept that it stays as it is and breaks?"
        return Decision(("stale-reference", path), group, prompt, {"accept": accept}, lines=lines)

    def _read_classifiers(self, answer: str) -> tuple[str, ...]:
        """Read a list of classifiers. A stray `y`, or `andriod`, must not become a device."""
        names: tuple[str, ...] = read_settings({"devices": answer})["devices"]
        for name in names or (answer,):  # an answer of only commas has no names
            is_declared = name in self.settings.classifier
            if not is_declared and not self.settings.lineage.platform(name):
                raise ValueError(f"{name!r} is of no platform, and no --classifier declares it")
        return names

    def _spell(self, path: str) -> str:
        """Return the glob by which the settings file names a path of the plan."""
        return spell_glob(self.root / path, self.settings_file)


def _ask_for_target(conflict: Finding) -> Decision:
    """Ask for which of two pinned releases to write the files."""
    targets = _get_subjects(conflict)

    def read_target(answer: str) -> list[SettingItem]:
        if answer not in targets:
            raise ValueError(f"expected {' or '.join(targets)}")
        return [SettingItem("target", answer, is_whole=True)]

    prompt = "Skip this and pin one version, or name the target?"
    hint = " or ".join(targets)
    return Decision(
        "target", [conflict], prompt, read_text=read_target, text_hint=hint, settles_others=True
    )


def _ask_about_matches(findings: Iterable[Finding]) -> list[Decision]:
    """Ask, once for each pair of texts, whether they are one step."""
    decisions = []
    by_texts = group_by(findings, lambda found: frozenset(_get_subjects(found)))
    for texts, group in by_texts.items():
        if len(texts) == 2:
            pair = _get_subjects(group[0])
            choices = {"yes": [SettingItem("same", pair)], "no": [SettingItem("apart", pair)]}
            decisions.append(Decision(texts, group, "Are these one step?", choices))
    return decisions


def _ask_for_wordings(findings: Iterable[Finding]) -> list[Decision]:
    """Ask, once for each tool, for the text of the step that calls it."""
    by_tool = defaultdict(list)
    for found in findings:
        for tool in _get_subjects(found):
            by_tool[tool].append(found)
    return [_ask_for_wording(tool, group) for tool, group in by_tool.items()]


def _ask_for_wording(tool: str, group: Sequence[Finding]) -> Decision:
    def read_wording(answer: str) -> list[SettingItem]:
        # This question follows a run of yes-or-no ones, so one more `y` is easily typed.
        if answer.lower() in ("y", "yes", "n", "no"):
            raise ValueError("expected what the tool does, such as: Empty the basket")
        return [SettingItem("wording", answer, key=tool)]

    prompt = f"What does {tool} do?"
    key = ("wording", tool)
    return Decision(key, group, prompt, read_text=read_wording, text_hint="the step's text")


def _get_subjects(found: Finding) -> tuple[str, ...]:
    if found.question is None:
        return ()
    return found.question.subjects


def _get_path(found: Finding) -> str:
    return found.path


def _get_file_name(found: Finding) -> str:
    return posixpath.basename(found.path)


def _get_directory(found: Finding) -> str:
    return posixpath.dirname(found.path)


def _get_suite_directory(found: Finding) -> str:
    """Return the directory that holds the finding's test and its neighbours.

    It is `trails` both for `trails/pay.trail.yaml` and for `trails/pay/blaze.yaml`.
    """
    directory, name = posixpath.split(found.path)
    if name in GENERIC_NAMES:
        return posixpath.dirname(directory)
    return directory

"""Turn a plan's findings into the decisions that `review` asks for, and answers into settings."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from migrate.findings import ACCEPTABLE, Finding
from migrate.lineage import GENERIC_NAMES, PLATFORMS, stem_of
from migrate.settings.load import Settings
from migrate.settings.saving import Addition, glob_for
from migrate.settings.values import parsed

Key = TypeVar("Key")


@dataclass(frozen=True)
class Decision:
    """One question, however many findings it would settle."""

    key: Hashable  # the same in a later plan, so that it is asked once
    findings: Sequence[Finding]
    prompt: str
    choices: Mapping[str, Sequence[Addition]] = field(default_factory=dict)
    # Reads an answer that is none of the choices. It raises ValueError if it cannot.
    read: Callable[[str], Sequence[Addition]] | None = None
    typed: str = ""  # what such an answer is
    settles_others: bool = False  # so the questions after it need a new plan


@dataclass(frozen=True)
class Review:
    root: Path  # of the plan
    file: Path  # the settings file, which need not exist yet
    settings: Settings

    def decisions(self, findings: Sequence[Finding]) -> list[Decision]:
        """Errors, then possible matches, then generated texts; of each, the most frequent first."""
        by_code = defaultdict(list)
        for found in findings:
            is_open = found.severity == "error" and not found.is_firm
            if is_open or (found.question and not found.accepted):
                by_code[found.code].append(found)
        errors = [
            *self._names(by_code["ambiguous-name"]),
            *self._platforms(by_code["no-platform"]),
            *(decision for code in ACCEPTABLE for decision in self._waivers(by_code[code])),
        ]
        kinds = errors, _matches(by_code["possible-match"]), _wordings(by_code["tools-block"])
        return [each for kind in kinds for each in sorted(kind, key=lambda d: -len(d.findings))]

    def _glob(self, path: str) -> str:
        return glob_for(self.root / path, self.file)

    def _names(self, findings: Iterable[Finding]) -> Iterator[Decision]:
        for name, group in _grouped(findings, lambda found: posixpath.basename(found.path)):
            choices = {"test": [Addition("named", self._glob(found.path)) for found in group]}
            if _is_classifier(stem_of(name)):
                choices = {"device": [Addition("classifier", stem_of(name))], **choices}
            prompt = f"Is {name} the file of a device, or a test of its own?"
            yield Decision(("name", name), group, prompt, choices, settles_others=True)

    def _platforms(self, findings: Sequence[Finding]) -> Iterator[Decision]:
        """One question for each directory of files, or of bundles."""
        groups = dict(_grouped(findings, lambda found: _neighbourhood(found.path)))
        for directory, group in groups.items():
            below = posixpath.join(directory, "")
            is_whole = len(group) > 1 and sum(f.path.startswith(below) for f in findings) == len(
                group
            )
            is_whole = is_whole and (self.root / directory).is_relative_to(self.file.parent)
            globs = list(map(self._glob, [directory] if is_whole else (f.path for f in group)))

            def read(answer: str, globs: list[str] = globs) -> list[Addition]:
                name, *others = self._classifiers(answer)
                if others:
                    raise ValueError("expected one classifier")
                return [Addition("platform", name, glob) for glob in globs]

            prompt = f"Which platform {'are these files' if len(group) > 1 else 'is it'} for?"
            typed = f"{', '.join(PLATFORMS)} or a classifier"
            yield Decision(("platform", directory), group, prompt, read=read, typed=typed)

    def _waivers(self, findings: Iterable[Finding]) -> Iterator[Decision]:
        for directory, group in _grouped(findings, lambda found: posixpath.dirname(found.path)):
            code, paths = group[0].code, dict.fromkeys(found.path for found in group)
            choices = {"accept": [Addition("accept", f"{code}:{self._glob(p)}") for p in paths]}
            prompt = "Accept this, although a device will then run something else?"
            if code != "lineage-leak" or self.settings.devices:
                yield Decision((code, directory), group, prompt, choices)
                continue
            yield Decision(
                (code, directory),
                group,
                f"{prompt} A list of all the devices that you run may settle it without that.",
                choices,
                lambda answer: [Addition("devices", name) for name in self._classifiers(answer)],
                "your devices, such as ios-iphone,ios-ipad",
                settles_others=True,
            )

    def _classifiers(self, answer: str) -> tuple[str, ...]:
        """Read a list of them. A stray `y`, or `andriod`, must not become a device."""
        names: tuple[str, ...] = parsed({"devices": answer})["devices"]
        lineage, declared = self.settings.lineage, self.settings.classifier
        for name in names or (answer,):
            if not lineage.platform(name) and name not in declared:
                raise ValueError(f"{name!r} is of no platform, and no --classifier declares it")
        return names


def _matches(findings: Iterable[Finding]) -> Iterator[Decision]:
    for texts, group in _grouped(findings, lambda found: frozenset(_subjects(found))):
        if len(texts) == 2:
            pair = _subjects(group[0])
            choices = {"yes": [Addition("same", pair)], "no": [Addition("apart", pair)]}
            yield Decision(texts, group, "Are these one step?", choices)


def _wordings(findings: Iterable[Finding]) -> Iterator[Decision]:
    by_tool = defaultdict(list)
    for found in findings:
        for tool in _subjects(found):
            by_tool[tool].append(found)
    for tool, group in by_tool.items():

        def read(answer: str, tool: str = tool) -> list[Addition]:
            if answer.lower() in ("y", "yes", "n", "no"):
                raise ValueError("expected what the tool does, such as: Empty the basket")
            return [Addition("wording", answer, tool)]

        prompt = f"What does {tool} do?"
        yield Decision(("wording", tool), group, prompt, read=read, typed="the step's text")


def _subjects(found: Finding) -> tuple[str, ...]:
    return found.question.subjects if found.question else ()


def _is_classifier(name: str) -> bool:
    try:
        return bool(parsed({"classifier": name})["classifier"] == (name,))
    except ValueError:
        return False


def _neighbourhood(path: str) -> str:
    directory, name = posixpath.split(path)
    return posixpath.dirname(directory) if name in GENERIC_NAMES else directory


def _grouped(
    findings: Iterable[Finding], key: Callable[[Finding], Key]
) -> Iterable[tuple[Key, list[Finding]]]:
    groups = defaultdict(list)
    for found in findings:
        groups[key(found)].append(found)
    return groups.items()

"""Reads the arguments of `trailblaze`: the command, its flags, paths, devices and mode."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from migrate.lineage import PLATFORMS
from migrate.releases import Release
from migrate.releases.commands import CommandChange, load_commands

DEVICE_VARIABLE = "TRAILBLAZE_DEVICE"
DEVICE_FLAGS = ("-d", "--device")
RECORDINGS_ON = "--use-recorded-steps"
RECORDINGS_OFF = "--no-use-recorded-steps"
SAVING_OFF = "--no-save-recording"
SAVING_FLAGS = ("--save-recording", SAVING_OFF, "--no-record")


@dataclass(frozen=True)
class Argument:
    """A flag with its value, or a plain word. `first` and `last` are indexes of the words."""

    text: str
    value: str | None
    first: int
    last: int


@dataclass(frozen=True)
class CommandLine:
    """The arguments of one call of Trailblaze."""

    words: tuple[Argument, ...]  # the command, and what follows it that is no flag
    flags: tuple[Argument, ...]

    @property
    def command(self) -> str:
        if not self.words:
            return ""
        return self.words[0].text

    @property
    def is_run(self) -> bool:
        return self.command in load_commands().run_commands

    @property
    def paths(self) -> tuple[Argument, ...]:
        """Return the files and directories that it runs."""
        if not self.is_run:
            return ()
        return self.words[1:]

    def find(self, *names: str) -> list[Argument]:
        """Return the flags that have one of these names."""
        return [flag for flag in self.flags if flag.text in names]

    @property
    def devices(self) -> list[str]:
        """Return each device that `--device` names. The flag may be repeated, or hold a list."""
        devices = []
        for flag in self.find(*DEVICE_FLAGS):
            devices += (flag.value or "").split(",")
        return devices

    @property
    def all_devices(self) -> bool:
        return bool(self.find("--all-devices"))

    @property
    def uses_recordings(self) -> bool:
        """Return whether a step with a recording is replayed. The last flag about it counts."""
        flags = self.find(RECORDINGS_ON, RECORDINGS_OFF)
        if not flags:
            return True
        last = flags[-1]
        if (last.value or "").lower() == "false":  # as in --use-recorded-steps=false
            return last.text == RECORDINGS_OFF
        return last.text == RECORDINGS_ON

    def find_lacking(self, releases: Sequence[Release]) -> Iterator[tuple[Argument, CommandChange]]:
        """Yield each command and flag in it that none of the releases has."""
        for change in load_commands().changes:
            if not all(map(change.is_lacking_in, releases)):
                continue
            for argument in self._find_affected(change):
                yield argument, change

    def _find_affected(self, change: CommandChange) -> Iterator[Argument]:
        """Yield the command, or each flag, that a change is about."""
        if change.command:
            words = self.words[: len(change.command.split())]
            if " ".join(word.text for word in words) == change.command:
                yield Argument(change.command, None, words[0].first, words[-1].last)
            return
        applies_to_command = not change.commands or self.command in change.commands
        if change.flag and applies_to_command:
            for flag in self.find(change.flag):
                if change.value is None or change.value == (flag.value or "").upper():
                    yield flag


def read_command_line(arguments: Sequence[str]) -> CommandLine:
    """Read the arguments that follow the program's name. Any flag is taken, known or not."""
    words = []
    flags = []
    index = 0
    while index < len(arguments):
        text = arguments[index]
        has_value = text in load_commands().flags_with_value and index + 1 < len(arguments)
        if not text.startswith("-"):
            words.append(Argument(text, None, index, index))
        elif "=" in text:
            name, _, value = text.partition("=")
            flags.append(Argument(name, value, index, index))
        elif has_value:
            flags.append(Argument(text, arguments[index + 1], index, index + 1))
            index += 1
        else:
            flags.append(Argument(text, None, index, index))
        index += 1
    return CommandLine(tuple(words), tuple(flags))


def find_device_platform(device: str) -> str | None:
    """Return the platform of `ios`, `ios/ID` or `emulator-5554`, or None for any other id."""
    if device.startswith("emulator-"):
        return "android"
    platform = device.partition("/")[0].lower()
    return platform if platform in PLATFORMS else None

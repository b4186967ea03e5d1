"""Where a plan keeps text: in memory at first, in a nameless temporary file once it is large."""

from __future__ import annotations

import io
import threading
import weakref
from typing import IO, NamedTuple

IN_MEMORY = 16 * 2**20


class Spool:
    def __init__(self) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, content: bytes) -> Kept:
        with self._lock:
            start, self._size = self._size, self._size + len(content)
            try:
                if self._size > IN_MEMORY and isinstance(self._file, io.BytesIO):
                    self._move_to_disk(self._file.getvalue())
                self._file.seek(start)
                self._file.write(content)
                self._file.flush()
            except OSError as error:
                message = (
                    f"Cannot keep the plan in a temporary file: {error.strerror}. "
                    "Nothing was changed. Free some space, or set TMPDIR."
                )
                raise OSError(error.errno, message) from None
        return Kept(self, start, len(content))

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def _move_to_disk(self, content: bytes) -> None:
        import tempfile

        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the plan)
        # Closing the raw file drops what a full disk left in the buffer, without a second error.
        weakref.finalize(self, self._file.raw.close)
        self._file.write(content)


class Kept(NamedTuple):
    spool: Spool
    start: int
    size: int

    def read(self) -> bytes:
        return self.spool.read(self.start, self.size)

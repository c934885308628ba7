"""One medium's different contents, and the objects that have each."""

import tempfile
from array import array
from threading import Lock


class DistinctContents:
    """Numbered in the order in which they first occur. Exact copies are one content."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  so that memory is no bound
        self._lock = Lock()
        self.clear()

    def clear(self) -> None:
        self.numbers: dict[str, int] = {}  # by digest
        # For each use, in the order of the objects: the object's row, and the content's number.
        self.rows, self.used = array("q"), array("q")
        self._ends = array("q", [self._file.tell()])

    def add(self, row: int, digest: str, content: bytes) -> None:
        if digest not in self.numbers:
            self.numbers[digest] = len(self)
            self._ends.append(self._ends[-1] + self._file.write(content))
        self.rows.append(row)
        self.used.append(self.numbers[digest])

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> bytes:
        """Only once all have been added."""
        with self._lock:
            self._file.seek(self._ends[number])
            return self._file.read(self._ends[number + 1] - self._ends[number])

    def close(self) -> None:
        self._file.close()

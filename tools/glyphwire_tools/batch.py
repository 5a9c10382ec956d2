"""The files that `glyphwire read` is given, and the reading of each of their pages."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from glyphwire import InputError, Reader, Reading
from glyphwire.system.images import SUFFIXES, Document, image_files, naming_faults, open_document, read_pipe
from glyphwire_tools import options
from glyphwire_tools.cores import on_all_cores

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Outcome:
    """What came of one page, or of a file that could not be opened."""

    file: str
    page: int = 1
    pages: int = 1
    value: str | None = None
    why: str | None = None  # there is no value
    is_fault: bool = False  # the page could not be opened, and `why` starts with its place
    profile: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    details: dict[str, object] = field(default_factory=dict)  # for --json

    @property
    def place(self) -> str:
        return f"{self.file}, page {self.page}" if self.pages > 1 else self.file


class Batch:
    def __init__(self, arguments: Namespace) -> None:
        self._arguments, self._piped = arguments, dict[str, bytes]()
        profiles = options.profiles_of(arguments.profile) or (["barcode", "text"] if arguments.barcodes else "text")
        self.reader = Reader(profiles, arguments.model, barcodes=arguments.barcodes or None)
        self._open_file, self._open_files = "", ExitStack()
        self._document: Document

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is not forked loads the models for itself."""
        return Batch, (self._arguments,), {"_piped": self._piped}

    def outcomes(self) -> Iterator[Outcome]:
        files = [file for name in self._arguments.images for file in self._files(name)]
        tasks = [(number, page) for number, file in enumerate(files, 1) for page in self._pages(file)]
        with self._open_files:
            yield from on_all_cores(self._read, tasks)

    def _files(self, name: str) -> list[Outcome]:
        path = Path(name)
        try:
            with naming_faults(name):
                if name != STANDARD_INPUT and path.is_dir():
                    if not (found := image_files(path, {*SUFFIXES, ".pdf"})):
                        raise InputError("no images or PDFs in this folder")
                    return [Outcome(str(each)) for each in found]
                if name not in self._piped and (name == STANDARD_INPUT or not path.is_file()):
                    self._piped[name] = _drain(name)
        except InputError as error:
            return [Outcome(name, why=str(error), is_fault=True)]
        return [Outcome(name)]

    def _pages(self, file: Outcome) -> list[Outcome]:
        if file.is_fault:
            return [file]
        try:
            with naming_faults(file.file), open_document(self._piped.get(file.file, file.file)) as document:
                return [Outcome(file.file, page + 1, document.count) for page in range(document.count)]
        except InputError as error:
            return [replace(file, why=str(error), is_fault=True)]

    def _read(self, task: tuple[int, Outcome]) -> Outcome:
        (number, page), arguments = task, self._arguments
        if page.is_fault:
            return page
        try:
            with naming_faults(page.place):
                image, times = self._opened(page).reduced_page(page.page - 1)
        except InputError as error:
            return replace(page, why=str(error), is_fault=True)
        finally:
            if page.page == page.pages:  # so that the decoder's copy of the pixels is gone before they are read
                self._close()
        if arguments.explain:
            from glyphwire_tools.explain import explain

            stem = f"{number}-{Path(page.file).stem}-page{page.page}"
            reading = explain(self.reader, image, arguments.line, arguments.explain, stem)
        else:
            reading = self.reader.read_line(image) if arguments.line else self.reader.read(image)
        details = as_json(reading, times) if arguments.json else {}
        return replace(
            page, value=reading.value, why=reading.why, profile=reading.profile, fields=reading.fields, details=details
        )

    def _opened(self, page: Outcome) -> Document:
        """A file stays open from one page to the next, or a long one would be parsed again for each."""
        if page.file != self._open_file:
            self._close()
            self._document = self._open_files.enter_context(open_document(self._piped.get(page.file, page.file)))
            self._open_file = page.file
        return self._document

    def _close(self) -> None:
        self._open_files.close()
        self._open_file = ""


def _drain(name: str) -> bytes:
    """A pipe can be read only once."""
    if name != STANDARD_INPUT:
        with open(name, "rb") as pipe:
            return read_pipe(pipe)
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("nothing is piped in; try `glyphwire read - < IMAGE`")
    return read_pipe(sys.stdin.buffer)


def as_json(reading: Reading, times: int = 1) -> dict[str, object]:
    """Places are given in the file's own pixels, which are `times` as many across as those that were read."""
    lines = [
        {
            "text": line.text,
            "confidence": round(line.confidence, 4),
            "box": [side * times for side in line.box],
            "characters": [
                {
                    "text": each.text,
                    "confidence": round(each.confidence, 4),
                    "at": [round(side * times) for side in line.point_of(each)],
                }
                for each in line.characters
                if each.text.strip()
            ],
        }
        for line in reading.lines
    ]
    named = {
        name: getattr(reading, name) for name in ("text", "value", "reason", "why", "profile", "fields", "missing")
    }
    return named | {"confidence": round(reading.confidence, 4), "lines": lines}

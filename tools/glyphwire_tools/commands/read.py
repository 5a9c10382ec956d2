import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from glyphwire import InputError, Reader, Reading, load_pages
from glyphwire.system.images import image_files
from glyphwire_tools import options
from glyphwire_tools.cli import BAD_INPUT, complain
from glyphwire_tools.cores import on_all_cores

READ, NO_READ = 0, 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="an image file, or a folder of them")
    options.add_profile(parser, "default: text")
    parser.add_argument("--line", action="store_true", help="each image is one line, cropped")
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each page")
    parser.add_argument("--explain", type=Path, metavar="DIR", help="save a picture of each stage, with its time")
    parser.epilog = "Exit status: 0 every image gave a value, 1 one gave none, 2 one could not be opened."


def run(arguments: Namespace) -> int:
    reader = Reader(options.profiles_of(arguments.profile) or "text", arguments.model)
    paths = [path for each in arguments.images for path in ((image_files(each) or [each]) if each.is_dir() else [each])]
    status = READ
    for lines in on_all_cores(lambda number: _report(reader, paths[number], number + 1, arguments), len(paths)):
        for outcome, line in lines:
            if outcome == READ or (outcome == NO_READ and arguments.json):
                print(line)
            else:
                complain(line)
            status = max(status, outcome)
    return status


def _report(reader: Reader, path: Path, number: int, arguments: Namespace) -> list[tuple[int, str]]:
    """For each page, the exit status that it calls for and what to print."""
    lines = []
    try:
        for page, reading in enumerate(_readings(reader, path, number, arguments), 1):
            refusal = f"{path}{f', page {page}' * (page > 1)}: no read: {reading.reason}"
            line = (
                json.dumps({"file": str(path), "page": page, **as_json(reading)}) if arguments.json else reading.value
            )
            lines.append((NO_READ if reading.value is None else READ, line or refusal))
    except InputError as error:
        lines.append((BAD_INPUT, str(error)))
    return lines


def _readings(reader: Reader, path: Path, number: int, arguments: Namespace) -> Iterator[Reading]:
    for page, image in enumerate(load_pages(path), 1):
        if arguments.explain:
            from glyphwire_tools.explain import explain

            yield explain(reader, image, arguments.line, arguments.explain, f"{number}-{path.stem}-page{page}")
        else:
            yield reader.read_line(image) if arguments.line else reader.read(image)


def as_json(reading: Reading) -> dict[str, object]:
    lines = [
        {
            "text": line.text,
            "confidence": round(line.confidence, 4),
            "box": line.box,
            "characters": [
                {
                    "text": each.text,
                    "confidence": round(each.confidence, 4),
                    "at": [round(side) for side in line.point_of(each)],
                }
                for each in line.characters
                if each.text.strip()
            ],
        }
        for line in reading.lines
    ]
    return {name: getattr(reading, name) for name in ("text", "value", "reason", "profile", "fields")} | {
        "lines": lines
    }

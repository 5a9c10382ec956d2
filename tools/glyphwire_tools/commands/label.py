import shutil
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from glyphwire import InputError
from glyphwire.system.images import as_grey
from glyphwire_training.model_labels import label_photo, paddle_engine
from glyphwire_training.scoring.folders import images_with_labels, write_quads


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="photos, with or without labels")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets the photos and NAME.quads.csv")


def run(arguments: Namespace) -> int:
    if find_spec("rapidocr") is None:
        raise InputError('labelling needs PP-OCRv6; in the checkout, run: pip install ".[bench]"')
    if arguments.out.resolve() == arguments.folder.resolve():
        raise InputError("--out must be another folder, so that no label of yours is replaced")
    photos, engine = images_with_labels(arguments.folder), paddle_engine()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for photo in tqdm(photos):
        lines = label_photo(as_grey(photo.image), photo, engine)
        write_quads(arguments.out / f"{photo.image.stem}.quads.csv", lines)
        for file in filter(None, (photo.image, photo.truth_file)):
            shutil.copyfile(file, arguments.out / file.name)
    return 0

"""From photos to a line model: adapt the general one, score both on photos that were held out, then learn those too."""

from dataclasses import dataclass
from random import Random

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from glyphwire import Reader
from glyphwire.bundles.bundle import Bundle, Manifest, load_bundle
from glyphwire.bundles.library import Library, shipped_path
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.models import LineModel
from glyphwire.system.images import as_grey
from glyphwire_training.rendering.text_lines import label
from glyphwire_training.samples import Sample
from glyphwire_training.scoring.measures import without_spaces
from glyphwire_training.teaching.adaptation import Adaptation
from glyphwire_training.teaching.lessons import Photo, check_count, pack_taught
from glyphwire_training.validation import read_all

STEPS = 600
_SHARE_BEFORE_SCORING, _ONE_HELD_OUT_IN = 0.5, 4


@dataclass(frozen=True)
class Score:
    """Of whole photos, read as `glyphwire read` does."""

    sent_right: int
    characters: float  # per cent right, in the best guess
    sent_wrong: int

    def is_worse_than(self, other: "Score") -> bool:
        """A wrong value counts for more than a right one."""
        return (-self.sent_wrong, self.sent_right, self.characters) < (
            -other.sent_wrong,
            other.sent_right,
            other.characters,
        )


@dataclass(frozen=True)
class Adapted:
    packed: bytes
    held_out: int  # photos
    scores: dict[str, Score]  # of the taught model and the shipped one; empty if no photo could be spared
    characters: str
    unused: list[str]  # the texts of lessons that still read otherwise


def adapt(
    photos: list[Photo], others: list[Sample], manifest: Manifest, carried: dict[str, bytes], steps: int = STEPS
) -> Adapted:
    """`others` are lessons with no photo. `manifest` gives the name, version and credits."""
    general = load_bundle(shipped_path("text"))
    adaptation = Adaptation(general)
    info = adaptation.info
    credits = list(dict.fromkeys([*manifest.credits, *general.manifest.credits]))
    manifest = replace(manifest, models=[info], credits=credits)

    def lessons_of(photos: list[Photo]) -> list[Sample]:
        return [
            Sample(each.crop, "".join(c if c in info.alphabet else UNKNOWN for c in label(each.text)))
            for each in [lesson for photo in photos for lesson in photo.lessons] + others
        ]

    check_count(lessons := lessons_of(photos))
    shuffled = Random(0).sample(photos, len(photos))
    count = max(1, len(photos) // _ONE_HELD_OUT_IN) if len(photos) > 1 else 0
    scores, first_steps = {}, int(_SHARE_BEFORE_SCORING * steps) if count else 0
    if count:
        trial = Bundle(manifest, {info.file: adaptation.learn(lessons_of(shuffled[count:]), first_steps)})
        scores = {name: score(each, shuffled[:count]) for name, each in (("taught", trial), ("shipped", general))}
    files = {info.file: adaptation.learn(lessons, steps - first_steps)}

    accuracy = {f"characters of held-out photos, {name}": each.characters for name, each in scores.items()}
    outcomes = read_all(lessons, LineModel(Bundle(manifest, files)).probabilities, info.alphabet)
    return Adapted(
        pack_taught(replace(manifest, accuracy=accuracy), files | carried, lessons),
        count,
        scores,
        "".join(sorted({character for each in lessons for character in each.text})),
        [each.sample.text for each in outcomes if without_spaces(each.text) != without_spaces(each.sample.text)],
    )


def score(bundle: Bundle, photos: list[Photo]) -> Score:
    """Spaces do not count, and nor do rows that a photo's text leaves out."""
    reader, right, wrong, errors, characters = Reader(model=Library(stand_in=bundle)), 0, 0, 0, 0
    for photo in photos:
        reading = reader.read(as_grey(photo.image))
        truths = [without_spaces(label(each.text)) for each in photo.lessons]
        seen = [without_spaces(row) for row in reading.text.split("\n")]
        missed = sum(min(len(truth), *(Levenshtein.distance(truth, row) for row in seen)) for truth in truths)
        is_sent = reading.value is not None and not reading.is_doubtful
        right, wrong = right + (is_sent and not missed), wrong + (is_sent and missed > 0)
        errors, characters = errors + missed, characters + sum(map(len, truths))
    return Score(right, round(100 * (1 - errors / characters), 1), wrong)

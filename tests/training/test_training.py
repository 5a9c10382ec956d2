from functools import partial
from itertools import islice
from random import Random

import cv2
import numpy as np
import pytest
import torch
from ai_edge_litert import schema_py_generated as schema

from glyphwire import InputError, Reader
from glyphwire.bundles.bundle import load_bundle
from glyphwire.bundles.library import shipped_names, shipped_path
from glyphwire.recognize.models import LineModel
from glyphwire.updates.self_test import self_test
from glyphwire_training.batches import batches
from glyphwire_training.fit import fit
from glyphwire_training.line_network import LineNetwork, ink_levels
from glyphwire_training.quantize import float_logits
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe, load_recipe
from glyphwire_training.rendering.micr_lines import drawn_glyph, photograph_glyphs
from glyphwire_training.rendering.renderers import RENDERERS
from glyphwire_training.rendering.scenes import print_slip
from glyphwire_training.rendering.text_lines import ALPHABET
from glyphwire_training.samples import Sample
from glyphwire_training.strips import GAP, drawn_strips, strip_loss, strips
from glyphwire_training.train import networks_for
from support import ROOT, glyphwire, needs_fonts

torch.set_num_threads(1)


def digits(rng):
    text = str(rng.randrange(100, 999))
    return photograph_glyphs(rng, text, [drawn_glyph(each) for each in text])


@needs_fonts
@pytest.mark.parametrize("name", RENDERERS)
def test_a_renderer_is_seeded_and_covers_its_alphabet(name):
    renderer, rng = RENDERERS[name], Random(0)
    samples = [renderer.render(rng) for _ in range(6000 if name == "text" else 1000)]
    needed = "0123456789.,-$£€" if name == "large-print" else renderer.alphabet  # its other print is a small share
    assert set(needed) <= {each for sample in samples for each in sample.text} <= set(renderer.alphabet)
    assert any(not sample.text for sample in samples)
    assert np.array_equal(renderer.render(Random(0)).crop, samples[0].crop)


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_bundle_is_all_int8_and_under_a_megabyte(name):
    bundle = load_bundle(shipped_path(name))
    for model in bundle.manifest.models:
        tensors = schema.ModelT.InitFromPackedBuf(bundle.files[model.file], 0).subgraphs[0].tensors
        assert {each.type for each in tensors} == {schema.TensorType.INT8, schema.TensorType.INT32}
    assert shipped_path(name).stat().st_size < 1_000_000


@pytest.mark.parametrize("name", RENDERERS)
def test_a_shipped_line_model_matches_its_float_weights(name):
    bundle = load_bundle(shipped_path(name))
    careful = LineModel(bundle)
    networks = networks_for(load_recipe(name), len(careful.alphabet) + 1, ROOT / f"training/weights/{name}.npz")
    for network, model in zip(networks, filter(None, [careful, careful.quick]), strict=True):
        for sample in bundle.manifest.samples:
            crop = cv2.imdecode(np.frombuffer(bundle.files[sample], np.uint8), cv2.IMREAD_GRAYSCALE)
            in_float = float_logits(network.eval(), crop).softmax(1).numpy()
            assert np.abs(in_float - model.probabilities(crop)).max(axis=1).mean() < 0.03


@pytest.mark.parametrize(("caseless", "is_free"), [(True, True), (False, False)])
def test_a_small_letter_satisfies_a_capital_only_where_labels_are_caseless(caseless, is_free):
    _, kinds, classes = one_strip([Sample(np.zeros((24, 8), np.uint8), "A", caseless)])
    logits = torch.zeros(*kinds.shape, len(ALPHABET) + 1)
    logits[..., ALPHABET.index("a") + 1] = 30
    assert (strip_loss(logits, kinds, classes, [2], ALPHABET) < 0.01) == is_free


def one_strip(samples):
    [strip] = strips(samples, ALPHABET, 24)
    return [torch.from_numpy(each)[None] for each in strip]


@torch.no_grad()
def test_lines_on_a_strip_cost_what_they_cost_alone():
    network, rng = LineNetwork(len(ALPHABET) + 1, 40, 2).eval(), Random(0)
    for name, each in network.named_parameters():
        each += 0.3 * name.endswith("bias")  # so that an empty gap is not silent by itself
    samples = [digits(rng), Sample(digits(rng).crop, ""), digits(rng)]
    pixels, kinds, classes = one_strip(samples)
    together = strip_loss(network(ink_levels(pixels), kinds != GAP), kinds, classes, [9], ALPHABET)
    alone = 0
    for each in samples:
        scores = float_logits(network, each.crop).log_softmax(1)
        wanted = torch.tensor([ALPHABET.index(character) + 1 for character in each.text], dtype=torch.long)
        alone += torch.nn.functional.ctc_loss(scores, wanted, [len(scores)], [len(wanted)], reduction="sum")
    assert together.item() == pytest.approx(alone.item(), rel=1e-4)


def stream(first_step=0, workers=0, **keys):
    examples = partial(drawn_strips, digits, ALPHABET, 24)
    return (each[0] for each in batches(examples, Recipe("t", **keys), torch.device("cpu"), workers, first_step))


def test_the_stream_of_batches_can_start_at_any_step_with_any_number_of_workers():
    _, second, third = islice(stream(batch=2), 3)
    assert torch.equal(third, next(stream(2, workers=1, batch=2))) and not torch.equal(second, third)


def test_examples_that_are_used_again_fill_up_a_batch():
    new, mixed = (list(islice(stream(**keys), 4)) for keys in ({"batch": 1}, {"batch": 3, "uses": 3}))
    assert len(mixed[3]) == 3 and torch.equal(mixed[3][:1], new[3])
    assert all(any(torch.equal(strip, each[0]) for each in new) for strip in mixed[3])


def test_a_resumed_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("glyphwire_training.optimizing._SECONDS_PER_CHECKPOINT", 0)

    def weights(name, draw, run="settings"):
        torch.manual_seed(0)
        network = LineNetwork(len(ALPHABET) + 1, 40, 1)
        fit([network], Recipe("t", steps=8), ALPHABET, draw, tmp_path / name, run, torch.device("cpu"), 0)
        return network.head.weight

    def interrupted(rng):
        if (tmp_path / "resumed").exists() and torch.load(tmp_path / "resumed")["step"] == 3:
            raise KeyboardInterrupt
        return digits(rng)

    with pytest.raises(KeyboardInterrupt):
        weights("resumed", interrupted)
    assert torch.equal(weights("resumed", digits), weights("whole", digits))
    with pytest.raises(InputError, match="other settings"):
        weights("whole", digits, "changed")


def test_real_lines_come_from_pages_and_from_line_images(tmp_path):
    for name in ("page", "line"):
        cv2.imwrite(str(tmp_path / f"{name}.png"), print_slip("Café 2.50"))
    (tmp_path / "page.boxes.csv").write_text("left,top,right,bottom,text\n50,40,120,80,Café\n130,40,210,80,2.50\n")
    (tmp_path / "line.gt.txt").write_text("Café 2.50\n")
    real = RealLines([tmp_path], ALPHABET)
    assert sorted(line.box.text for line in real.training) == ["2.50", "Cafe", "Cafe 2.50"]
    assert not real.sample(Random(0)).caseless


@needs_fonts
def test_train_fits_a_bundle_from_nothing_on_rendered_lines_alone(tmp_path):
    recipe = 'name = "tiny"\nrenderer = "micr"\nsteps = 330\nchannels = 40\nblocks = 1\n'
    recipe += "learning_rate = 0.012\nvalidation_lines = 200"
    (tmp_path / "tiny.toml").write_text(recipe)
    done = glyphwire("train", "tiny.toml", "--out", "tiny.gwm", "--threads", 1, cwd=tmp_path)
    assert done.returncode == 0 and "330/330" in done.stderr
    self_test(bundle := load_bundle(tmp_path / "tiny.gwm"))
    assert bundle.manifest.accuracy["rendered lines, int8"] > 25 and (tmp_path / "tiny.npz").exists()
    assert Reader(model=tmp_path / "tiny.gwm").models["text"].alphabet == RENDERERS["micr"].alphabet


@needs_fonts
def test_train_fits_a_detector_that_a_reader_takes_in_place_of_the_shipped_one(tmp_path):
    weights = ROOT / "training/weights/detector.npz"
    done = glyphwire(
        "train", "detector", "--steps", 3, "--weights", weights, "--out", tmp_path / "d.gwm", "--threads", 1
    )
    assert done.returncode == 0, done.stderr
    self_test(bundle := load_bundle(tmp_path / "d.gwm"))
    assert bundle.manifest.accuracy["rendered rows found, int8"] > 70
    reader = Reader("price", tmp_path / "d.gwm")
    assert reader.detector.graph.content == bundle.files["detector.tflite"]
    assert reader.read(print_slip("Tea\t4.35")).value == "4.35"

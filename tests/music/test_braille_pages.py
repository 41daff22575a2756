"""The braille network, and `pulsear music braille` on rendered pages."""

import json

import mido
import numpy as np
import pytest
import torch
from music21.braille.lookup import ascii_chars
from PIL import Image, ImageDraw
from scipy import signal

from pulsear import api
from pulsear.golden.braille import finding, network
from pulsear.golden.braille.cells import Cells
from pulsear.host.braille import pages, reading, render, store, texts, training, tunes

SCALE = ["⠀⠀⠀⠀⠩⠼⠙⠲", "⠼⠁⠀⠐⠳⠪⠺⠹⠀⠱⠫⠻⠳", "⠀⠀⠨⠷⠣⠅"]
NUMBERS = [67, 69, 71, 72, 74, 76, 78, 79, 79]


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picture, cells = render.page(SCALE, np.random.default_rng(3))
    picture.save("page.png")
    return picture, cells


def test_a_layer_is_a_correlation():
    rng = np.random.default_rng(0)
    x, kernel = rng.normal(size=(12, 10, 1)), rng.normal(size=(5, 5, 1, 16))
    y = network.convolve(x, network.LAYERS["edges"], kernel, np.ones(16))
    wanted = signal.correlate2d(x[..., 0], kernel[..., 0, 7], "same")[::2, ::2] + 1
    assert y[..., 7] == pytest.approx(wanted.clip(0), abs=1e-5)


def test_numpy_computes_what_training_does():
    torch.manual_seed(0)
    net, x = training.Network(), torch.randn(1, 40, 56)
    net(3 * x + 1)  # so that normalisation has something to fold
    found = network.forward(net.weights(), x[0].numpy())
    assert found == pytest.approx(net(x)[0].detach().numpy(), abs=2e-3)


@pytest.mark.parametrize(("seed", "pitch"), [(0, 7), (1, 12), (2, 25)])
def test_music21s_melodies_are_read_at_any_size(seed, pitch):
    rng = np.random.default_rng(seed)
    lines = tunes.in_braille(tunes.compose(rng, 4), 20)
    picture, cells = render.page(lines, rng, pitch, skew=8)
    found = reading.read(store.load(), picture)
    assert pages.f1([(cells, found.cells)]) == 1
    assert found.text == [line.rstrip("\u2800") for line in lines]


def test_a_cell_read_a_row_or_a_column_over_is_put_back():
    centres = np.array([(0.0, 0), (25, 0), (50, -10), (75, 0), (110, 0), (125, 0), (150, 0)])
    found = finding.aligned(
        Cells(centres, np.array([63, 63, 0b010, 63, 0b111, 63, 0b010]), 10.0),
        np.ones(7),
        np.zeros((1, 1, 10)),
    )
    assert found.dots.tolist() == [63, 63, 0b001, 63, 0b111000, 63, 0b010]


def test_cells_and_midi(pulsear, page):
    picture, cells = page
    code, out, err = pulsear("music", "braille", "page.png", "--out", "a.mid", "--format", "json")
    (found,) = json.loads(out)
    assert (code, err, [cell["dots"] for cell in found["cells"]]) == (0, "", cells.dots.tolist())
    places = np.array([(cell["x"], cell["y"]) for cell in found["cells"]]) * picture.size
    assert places == pytest.approx(cells.centres, abs=0.4 * cells.pitch)
    assert [m.note for m in mido.MidiFile("a.mid") if m.type == "note_on"] == NUMBERS


def test_pictures_as_cameras_and_scanners_save_them(page):
    picture, _ = page
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.rotate(90, expand=True).convert("RGB").save("phone.jpg", exif=turned, quality=90)
    Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save("deep.tif")
    Image.merge("LA", [picture.point(lambda v: 0), picture.point(lambda v: 255 - v)]).save(
        "clear.png"
    )
    assert [each["text"] for each in api.music.braille(["phone.jpg", "deep.tif", "clear.png"])] == [
        SCALE
    ] * 3


def test_a_double_sided_page_is_refused(pulsear, page):
    lines = render.random_lines(np.random.default_rng(0), 4, 14)
    for name, back in ("one.png", 0), ("both.png", 0.3):
        render.page(lines, np.random.default_rng(0), back=back)[0].save(name)
    code, out, err = pulsear("music", "braille", "one.png", "both.png", "--format", "json")
    assert (code, [each["file"] for each in json.loads(out)]) == (2, ["one.png"])
    assert "both.png: is double-sided" in err


BRF = '    %#D4\r\n#A "\\[W? :$]\\\r\n  .(<K\r\n\x1a'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tune.BRF", BRF.encode()),
        ("lower.brl", BRF.lower().translate(str.maketrans("[\\]", "{|}")).encode()),
        ("tune.txt", "\n".join(SCALE).encode()),
        ("notepad.txt", "\r\n".join(SCALE).replace("\u2800", " ").encode("utf-16")),
        ("unicode.brf", "\f".join(SCALE).encode("utf-8-sig")),
    ],
)
def test_braille_as_text(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (found,) = api.music.braille(tmp_path / name)
    assert (found["text"], [note["midi"] for note in found["notes"]]) == (SCALE, NUMBERS)
    assert found["cells"][0] == {"x": round(4.5 / 13, 5), "y": 0.16667, "dots": 0b101001}


def test_braille_ascii_is_music21s():
    assert "".join(ascii_chars[chr(0x2800 + dots)] for dots in range(64)) == texts.ASCII


def test_a_text_names_its_print_and_its_doubtful_bars(pulsear, tmp_path):
    (tmp_path / "a.txt").write_text("My tune\n⠼⠃⠲ ⠐⠝ ⠹⠹⠹ ⠝", "utf-8")
    code, out, err = pulsear("music", "braille", tmp_path / "a.txt", "--format", "json")
    assert (code, [doubt["bar"] for doubt in json.loads(out)[0]["doubts"]]) == (0, [2])
    assert "line 1, which is print" in err and "check bar 2" in err


def test_pages_without_braille_give_no_cells_and_say_so(pulsear, page):
    Image.new("L", (1, 1)).save("dot.png")
    sheet = Image.new("L", (500, 400), 240)
    sheet.save("blank.png")
    ImageDraw.Draw(sheet).text((20, 20), "It is print: i, j; and so on...\n" * 12, 20, font_size=22)
    sheet.save("print.png")
    code, out, err = pulsear(
        "music", "braille", "dot.png", "blank.png", "print.png", "--format", "json"
    )
    assert (code, [each["cells"] for each in json.loads(out)]) == (0, [[]] * 3)
    assert err.count("no braille found") == 3


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("missing.png", "No such file"),
        ("words.txt", "not a picture"),
        ("eight.txt", "line 1: '⣿' is not a cell of six-dot"),
        ("long.brf", "long.brf: holds more than 50,000 bars"),
        ("cut.png", "truncated"),
        ("page.png --out a.pdf", "should end in"),
        ("prose.png --out a.mid", "not single-line music"),
    ],
)
def test_bad_input(pulsear, page, tmp_path, args, cause):
    (tmp_path / "words.txt").write_text("words")
    (tmp_path / "eight.txt").write_text("⠐⠝⣿", "utf-8")
    (tmp_path / "long.brf").write_text('"Y' + " 7#III" * 60)
    (tmp_path / "cut.png").write_bytes((tmp_path / "page.png").read_bytes()[:3000])
    render.page(["⠠⠞⠓⠑⠀⠟⠥⠊⠉⠅⠀⠃⠗⠕⠺⠝⠀⠋⠕⠭"], np.random.default_rng(3))[0].save("prose.png")
    code, out, err = pulsear("music", "braille", *args.split())
    assert (code, out, (tmp_path / "a.mid").exists()) == (2, "", False)
    assert cause in err


def test_training_is_seeded(pulsear, page, tmp_path):
    picture, (centres, dots, pitch) = page
    half = np.array([1, 1.5]) * pitch
    boxes = np.hstack([centres - half, centres + half]) / (picture.size * 2)
    np.savetxt("cells.csv", np.column_stack([boxes, dots]), "%g", ";")
    (tmp_path / "pages.csv").write_text("file,cells\npage.png,cells.csv\n")
    assert pages.labelled(tmp_path / "pages.csv")[0][0].cells.pitch == pytest.approx(pitch, 1e-3)
    for name in "a.npz", "b.npz":
        assert (
            pulsear("music", "train", "pages.csv", "--braille", "--updates", 2, "--out", name)[0]
            == 0
        )
    first, second = store.load("a.npz"), store.load("b.npz")
    assert all(np.array_equal(first[name], second[name]) for name in first)

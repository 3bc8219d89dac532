import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

import ocr_orient
from ocr_orient import Orienter, Status, angles
from ocr_orient.page.skew import Lines
from tests.pages import text_page


def error(found, truth):
    return abs(angles.difference(found.angle, truth))


@pytest.mark.parametrize("angle", [0, 0.2, 359.7, 3, 44, 46, 90, 137.3, 180, 200.5, 270, 322])
def test_the_angle_is_found_anywhere_on_the_circle(angle):
    found = ocr_orient.detect(text_page(angle))
    assert found.status is Status.SURE
    assert found.confidence > 0.9
    assert error(found, angle) < 0.03


def test_a_tiny_skew_does_not_snap_to_zero():
    assert ocr_orient.detect(text_page(0.06)).skew == pytest.approx(0.06, abs=0.02)


@pytest.mark.parametrize("angle", [4, 93, 175, 250])
def test_without_deskew_the_answer_is_the_nearest_quarter_turn(angle):
    found = Orienter(deskew=False).detect(text_page(angle))
    assert (found.angle, found.status) == (angles.turn(angle), Status.SURE)


@pytest.mark.parametrize(
    "form",
    [
        lambda page: page.convert("1", dither=Image.Dither.NONE),
        lambda page: page.convert("CMYK"),
        lambda page: 255 - np.asarray(page),
        lambda page: np.asarray(page) / 255,
        lambda page: np.asarray(page.convert("RGB"))[..., ::-1],
        lambda page: page.resize((page.width * 4, page.height * 4)),
    ],
)
def test_every_form_of_a_page_gives_the_same_angle(form):
    found = ocr_orient.detect(form(text_page(272)))
    assert found.status is Status.SURE
    assert error(found, 272) < 0.05


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (3, 2), (1400, 1000), (900, 700, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_image_has_no_text(shape, level):
    found = ocr_orient.detect(np.full(shape, level, np.uint8))
    assert (found.status, found.angle) == (Status.NO_TEXT, 0)


def test_noise_is_left_alone():
    noise = np.random.default_rng(0).integers(0, 256, (800, 600), np.uint8)
    assert not ocr_orient.correct(noise).changed


def test_unclear_print_that_shows_through_an_empty_side_is_not_sure():
    back = Image.new("L", (1240, 1750), 230)
    rows = (" ".join(str(7919 * i * j % 9973) for j in range(1, 9)) for i in range(1, 20))
    font = ImageFont.load_default(36)
    ImageDraw.Draw(back).multiline_text((150, 200), "\n".join(rows), 200, font, spacing=14)
    front = ImageOps.mirror(back).filter(ImageFilter.GaussianBlur(2))
    assert ocr_orient.detect(front).status is not Status.SURE


def test_faded_print_is_still_corrected():
    faded = text_page(180).point(lambda level: 200 + level * 30 // 255)
    assert ocr_orient.detect(faded).correction_ccw_deg == 180


def test_one_small_line_on_a_large_page_is_enough():
    page = Image.new("L", (5000, 7000), 255)
    line = "This page was left blank on purpose"
    ImageDraw.Draw(page).text((700, 900), line, 0, ImageFont.load_default(36))
    found = ocr_orient.detect(page.rotate(180))
    assert (found.status, found.turn, found.correction_ccw_deg) == (Status.SURE, 180, 180)


@pytest.mark.parametrize("turn", [90, 180])
def test_two_substantial_directions_are_mixed(turn):
    half = text_page().crop((100, 100, 1200, 1200))
    fixed = ocr_orient.correct(np.hstack([half, half.rotate(turn)]))
    assert fixed.detection.status is Status.MIXED
    assert not fixed.changed


def test_a_margin_note_does_not_make_a_page_mixed():
    page = text_page()
    page.paste(page.crop((150, 250, 1050, 280)).rotate(90, expand=True), (50, 300))
    found = ocr_orient.detect(page.rotate(180))
    assert (found.status, found.turn) == (Status.SURE, 180)


def test_a_slanted_picture_does_not_tilt_a_level_page():
    page = text_page(paragraphs=2)
    picture = Image.new("L", (900, 700), 40).rotate(3, expand=True, fillcolor=255)
    page.paste(picture, (150, 800))
    assert not ocr_orient.correct(page).changed


def test_the_stripes_of_a_picture_do_not_outvote_a_level_title():
    slide = Image.new("L", (1400, 1000), 255)
    title = "The roof of the new station"
    ImageDraw.Draw(slide).text((200, 100), title, 0, ImageFont.load_default(70))
    y, x = np.indices((400, 1000))
    grain = np.random.default_rng(0).integers(0, 256, y.shape, np.uint8)
    slide.paste(Image.fromarray(grain * (np.sin((y - 0.035 * x) / 3) > 0)), (200, 300))
    found = ocr_orient.detect(slide.rotate(180))
    assert (found.status, found.correction_ccw_deg) == (Status.SURE, 180)


@pytest.mark.parametrize("angle", [-2.2, -0.4, 0.4, 1.8])
def test_a_slight_skew_of_a_few_words_is_found(angle):
    slide = Image.new("L", (1280, 720), 255)
    words = "Plans for June\nDredge the basin\nMend the pier"
    ImageDraw.Draw(slide).multiline_text(
        (150, 150), words, 0, ImageFont.load_default(44), spacing=40
    )
    found = ocr_orient.detect(slide.rotate(-angle, Image.Resampling.BICUBIC, fillcolor=255))
    assert error(found, angle) < 0.15


def test_two_measurements_without_any_spread_can_be_averaged():
    exact = Lines(angle=0.5, spread=0.0, strength=1.1, at_guess=0.0, split=False)
    assert exact.averaged(exact) == exact


def test_an_orienter_is_picklable_and_thread_safe():
    orienter = Orienter()
    pages = [np.asarray(text_page(angle)) for angle in (0, 95, 170, 290)] * 4
    expected = [orienter.detect(page) for page in pages]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(orienter)).detect, pages)) == expected


def test_detection_imports_no_torch_and_switches_telemetry_off():
    program = (
        "import os, sys, numpy, ocr_orient; ocr_orient.detect(numpy.zeros((99, 99), 'uint8'));"
        "assert 'torch' not in sys.modules and os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_facing_pages_that_lean_apart_are_not_deskewed():
    left, right = (text_page().rotate(tilt, fillcolor=255) for tilt in (2, -2))
    fixed = ocr_orient.correct(np.rot90(np.hstack([left, right])))
    assert fixed.detection.correction_ccw_deg == 270


def test_a_skew_within_its_own_doubt_is_reported_but_not_corrected():
    assert ocr_orient.detect(text_page(0.3)).skew_doubt < 0.1
    found = ocr_orient.Detection(90.3, 0.99, Status.SURE, skew_doubt=0.5)
    assert (found.skew, found.correction_ccw_deg) == (pytest.approx(0.3), 90)

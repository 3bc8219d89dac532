"""What a corrected image file keeps."""

import io
import shutil

import cv2
import numpy as np
import pytest
import tifftools
from PIL import ExifTags, Image, ImageCms, ImageOps, JpegImagePlugin, PngImagePlugin

import ocr_orient
from ocr_orient_adapters.documents import read_pages
from ocr_orient_adapters.fixing import fix_file
from ocr_orient_adapters.options import Options
from tests.files.builders import off_by, run, scan_pdf
from tests.pages import text_page

TAG = ExifTags.Base
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6" dc:title="Minutes"/></x:xmpmeta>'


def patch(mode="RGB", size=(320, 208)):
    """Some text on tinted paper."""
    gray = text_page().crop((140, 140, 140 + size[0], 140 + size[1]))
    if mode.startswith("I;16"):
        return Image.fromarray(
            (np.asarray(gray, np.uint16) * 250 + 7).astype(">u2" if "B" in mode else "<u2")
        )
    colour = ImageOps.colorize(gray, "navy", "ivory")
    return colour.quantize(16) if mode == "P" else colour.convert(mode, dither=Image.Dither.NONE)


def exif_with(orientation):
    exif = Image.Exif()
    exif.update({TAG.Orientation: orientation, TAG.Artist: "A. Clerk"})
    exif.get_ifd(ExifTags.IFD.Exif)[TAG.DateTimeOriginal] = "1999:12:31 23:59:59"
    return exif


def fix(source, **options):
    target = source.with_stem("out")
    report = fix_file(source, target, Options(**options))
    return Image.open(io.BytesIO(target.read_bytes())), report


LOSSLESS = [
    *(("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")),
    *(("tif", mode, {"compression": "tiff_lzw"}) for mode in ("L", "P", "RGBA", "CMYK", "I;16")),
    *(("tif", "1", {"compression": name}) for name in ("group3", "group4", "packbits")),
    *(("tif", mode, {}) for mode in ("RGB", "I;16B", "F")),
    *(("bmp", mode, {}) for mode in ("1", "P", "RGB")),
    ("webp", "RGB", {"lossless": True}),
]


@pytest.mark.parametrize(("suffix", "mode", "saving"), LOSSLESS)
def test_lossless_formats_keep_pixels_mode_dpi_and_compression(tmp_path, suffix, mode, saving):
    source = tmp_path / f"in.{suffix}"
    patch(mode).save(source, dpi=(200, 100), **saving)
    with Image.open(source) as before:
        turned, _ = fix(source, angle=90)
        assert np.array_equal(turned, np.rot90(np.asarray(before)))
        assert turned.getpalette() == before.getpalette()
        for after in (turned, fix(source, angle=93)[0]):
            assert (after.format, after.mode) == (before.format, before.mode.replace("16B", "16"))
            assert after.info.get("compression") == before.info.get("compression")
            assert after.info.get("dpi", ()) == pytest.approx(before.info.get("dpi", ())[::-1])


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("channels", [3, 4])
def test_colour_keeps_its_16_bits(tmp_path, suffix, channels):
    pixels = np.random.default_rng(0).integers(0, 65536, (30, 40, channels), np.uint16)
    cv2.imwrite(tmp_path / f"in.{suffix}", pixels)
    fix(tmp_path / f"in.{suffix}", angle=270)
    after = cv2.imread(tmp_path / f"out.{suffix}", cv2.IMREAD_UNCHANGED)
    assert np.array_equal(after, np.rot90(pixels, 3))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_pixels_are_stored_as_the_tag_showed_them(tmp_path, suffix, orientation):
    source = tmp_path / f"in.{suffix}"
    patch().save(source, exif=exif_with(orientation).tobytes(), lossless=True)
    with Image.open(io.BytesIO(source.read_bytes())) as before:
        shown = np.asarray(ImageOps.exif_transpose(before), int)
    for angle in (0, 90):
        after, report = fix(source, angle=angle)
        assert after.getexif().get(TAG.Orientation, 1) == 1
        assert after.getexif().get_ifd(ExifTags.IFD.Exif)[TAG.DateTimeOriginal].startswith("1999")
        assert np.abs(np.rot90(shown, angle // 90) - after).mean() < (
            1 if suffix == "jpg" else 1e-9
        )
        assert report.changed == bool(angle or orientation > 1)


def test_a_tag_is_reset_on_text_but_not_on_a_picture(tmp_path):
    text_page(270).save(tmp_path / "text.jpg", exif=exif_with(6))
    Image.radial_gradient("L").save(tmp_path / "picture.jpg", exif=exif_with(6))
    assert fix(tmp_path / "text.jpg")[0].size == text_page().size
    assert not fix(tmp_path / "picture.jpg")[1].changed


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic"])
def test_a_crooked_page_comes_out_level_with_its_metadata(tmp_path, suffix):
    if suffix == "heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    source = tmp_path / f"in.{suffix}"
    page = text_page(183).crop((300, 1000, 1200, 1700)).convert("RGB")
    page.save(source, exif=exif_with(1).tobytes(), icc_profile=PROFILE)
    after, report = fix(source)
    assert off_by(ocr_orient.detect(after).angle, 0) < 0.15
    assert (after.info["icc_profile"], after.getexif()[TAG.Artist]) == (PROFILE, "A. Clerk")
    assert "resampled" in report.message
    assert not fix_file(source.with_stem("out"), source, Options()).changed
    assert source.read_bytes() == source.with_stem("out").read_bytes()


@pytest.mark.skipif(not shutil.which("jpegtran"), reason="needs jpegtran")
@pytest.mark.parametrize(
    ("mode", "saving"), [("L", {}), ("CMYK", {}), ("RGB", {"subsampling": 1, "progressive": True})]
)
def test_a_jpeg_turned_there_and_back_has_the_same_pixels(tmp_path, mode, saving):
    source = tmp_path / "in.jpg"
    patch(mode).save(source, quality=60, **saving)
    there, report = fix(source, angle=90)
    back, _ = fix((tmp_path / "out.jpg").rename(tmp_path / "there.jpg"), angle=270)
    assert (there.size, report.message) == ((208, 320), "")
    assert np.array_equal(back, Image.open(io.BytesIO(source.read_bytes())))


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_jpeg_that_would_be_trimmed_is_saved_with_its_own_tables(tmp_path, mode):
    source = tmp_path / "in.jpg"
    saving = {"comment": "filed", "xmp": XMP, "dpi": (200, 100), "exif": exif_with(6)}
    patch(mode, (323, 205)).save(source, quality=83, **saving)
    source.write_bytes(source.read_bytes() + b"a video")
    after, _ = fix(source, angle=0)
    with Image.open(source) as before:
        assert after.quantization == before.quantization
        assert JpegImagePlugin.get_sampling(after) == JpegImagePlugin.get_sampling(before)
        assert np.abs(np.asarray(ImageOps.exif_transpose(before), int) - after).mean() < 4
    assert (after.size, after.info["dpi"], after.info["comment"]) == (
        (205, 323),
        (100, 200),
        b"filed",
    )
    assert after.info["xmp"] == XMP.replace(b"6", b"1")
    assert (tmp_path / "out.jpg").read_bytes().endswith(b"\xff\xd9a video")


def test_png_keeps_its_other_chunks(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Title", "Minutes", zip=True)
    chunks.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    chunks.add(b"gAMA", (45455).to_bytes(4))
    patch("P").save(tmp_path / "in.png", pnginfo=chunks, transparency=3)
    info = fix(tmp_path / "in.png", angle=180)[0].info
    assert (info["Title"], info["gamma"], info["transparency"]) == ("Minutes", 0.45455, 3)
    assert info["xmp"] == XMP.replace(b"6", b"1")


def strips(path):
    pages = (page["tags"] for page in tifftools.read_tiff(path)["ifds"])
    return [path.read_bytes()[tags[273]["data"][0] :][: tags[279]["data"][0]] for tags in pages]


def test_a_tiff_changes_only_the_pages_that_need_it(tmp_path):
    first, *rest = [text_page(angle) for angle in (0, 90, 0, 180, 0, 0, 0, 270)]
    source = tmp_path / "in.tif"
    first.save(source, save_all=True, append_images=rest, compression="jpeg", description="Box 7")
    after, report = fix(source, jobs=2)
    assert [page.correction for page in report.pages] == [0, 90, 0, 180, 0, 0, 0, 270]
    same = [a == b for a, b in zip(strips(source), strips(tmp_path / "out.tif"), strict=True)]
    assert same == [not page.changed for page in report.pages]
    after.seek(1)
    assert (after.size, after.tag_v2[270], after.info["compression"]) == (
        first.size,
        "Box 7",
        "jpeg",
    )


def test_a_fax_is_judged_and_turned_at_its_true_shape(tmp_path):
    page = text_page(92, dpi=200)
    fax = page.resize((page.width, page.height // 2)).point(lambda v: 255 * (v < 150), "1")
    fax.save(tmp_path / "black.tif", compression="group3", dpi=(200, 100))
    tifftools.tiff_set(tmp_path / "black.tif", tmp_path / "in.tif", setlist=[("Photometric", "0")])
    after, report = fix(tmp_path / "in.tif")
    assert off_by(report.pages[0].correction, 92) < 0.1
    assert (after.info["dpi"], after.tag_v2[262]) == ((100, 200), 0)
    assert np.mean(after) > 0.9
    assert off_by(ocr_orient.detect(after).angle, 0) < 0.1


@pytest.mark.parametrize("suffix", ["png", "webp", "gif"])
def test_an_animation_is_copied_and_the_user_told(tmp_path, suffix):
    source = tmp_path / f"in.{suffix}"
    patch().save(source, save_all=True, append_images=[ImageOps.invert(patch())])
    _, report = fix(source, angle=90)
    assert "its other frames" in report.message
    assert source.with_stem("out").read_bytes() == source.read_bytes()


def test_a_pdf_as_page_images(tmp_path):
    source = scan_pdf(tmp_path / "in.pdf", [0, 90], "ccitt")
    assert run("fix", source, tmp_path / "all.tif", "--dpi", 150) == 0
    assert run("fix", source, tmp_path / "p" / "page-%02d.png", "--dpi", 75) == 0
    assert run("fix", source, tmp_path / "second.jpg", "--pages", 2) == 0
    assert run("fix", source, tmp_path / "which.png") == 2
    first, second = (image for _, image in read_pages(tmp_path / "all.tif"))
    assert (first.mode, first.info["dpi"]) == ("1", (150, 150))
    assert np.array_equal(first, second)
    assert np.array_equal(first, np.asarray(text_page()) > 150)
    sizes = {path.name: next(read_pages(path))[1].size for path in (tmp_path / "p").iterdir()}
    assert sizes == {"page-01.png": (620, 877), "page-02.png": (620, 877)}
    assert next(read_pages(tmp_path / "second.jpg"))[1].size == (2480, 3508)


def test_an_image_in_the_format_that_the_output_names(tmp_path):
    patch("CMYK").save(tmp_path / "in.jpg", exif=exif_with(6))
    assert run("fix", tmp_path / "in.jpg", tmp_path / "out.png", "--angle", 0) == 0
    with Image.open(tmp_path / "out.png") as after:
        assert (after.format, after.size, dict(after.getexif())) == ("PNG", (208, 320), {})
    assert run("fix", tmp_path / "in.jpg", tmp_path / "out.pdf") == 2

"""Small PDFs for the tests to fix, and ways to look at the results."""

import io
import os
import subprocess
import sys
import zlib

import numpy as np
import pikepdf
import pypdfium2
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image

from ocr_orient import angles
from ocr_orient_adapters import cli
from tests.pages import page_text, text_page

COMMAND = [sys.executable, "-m", "ocr_orient_adapters.cli"]
HELVETICA = {"/Type": Name.Font, "/Subtype": Name.Type1, "/BaseFont": Name.Helvetica}


def run(*arguments):
    """Run the command in this process, and return its exit code."""
    with pytest.raises(SystemExit) as stop:
        cli.main([str(argument) for argument in arguments])
    return stop.value.code


def spawn(*arguments, **settings):
    """Start the command in a process group of its own."""
    command = [*COMMAND, *map(os.fspath, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes | settings)


def off_by(first, second):
    return abs(angles.difference(first, second))


def image_stream(pdf, image, codec="jpeg"):
    """A gray or RGB image as a PDF stream."""
    colours = Name.DeviceRGB if image.mode == "RGB" else Name.DeviceGray
    entries = {"Subtype": Name.Image, "Width": image.width, "Height": image.height}
    entries |= {"ColorSpace": colours, "BitsPerComponent": 8}
    file = io.BytesIO()
    if codec == "ccitt":
        bilevel = image.point(lambda value: 255 * (value > 150), "1")
        bilevel.save(file, "TIFF", compression="group4", strip_size=1 << 30)
        tags = Image.open(file).tag_v2
        data = file.getvalue()[tags[273][0] :][: tags[279][0]]
        parameters = Dictionary(K=-1, Columns=image.width, BlackIs1=True)
        entries |= {"BitsPerComponent": 1, "DecodeParms": parameters}
        return pdf.make_stream(data, Filter=Name.CCITTFaxDecode, **entries)
    if codec == "raw":
        return pdf.make_stream(image.tobytes(), **entries)
    if codec == "flate":
        return pdf.make_stream(
            zlib.compress(image.tobytes(), 1), Filter=Name.FlateDecode, **entries
        )
    image.save(file, {"jpeg": "JPEG", "jpx": "JPEG2000"}[codec])
    name = Name.DCTDecode if codec == "jpeg" else Name.JPXDecode
    return pdf.make_stream(file.getvalue(), Filter=name, **entries)


def add_page(pdf, content, size=(595, 842), **resources):
    page = pdf.add_blank_page(page_size=size)
    page.Contents = pdf.make_stream(content.encode())
    page.Resources = Dictionary(Font=Dictionary(F=Dictionary(HELVETICA)), **resources)
    return page


def add_scan(pdf, image, codec="jpeg", over="", dpi=150):
    """A page that is one image, with more content `over` it."""
    width, height = (round(side * 72 / dpi, 2) for side in image.size)
    content = f"q {width} 0 0 {height} 0 0 cm /Scan Do Q {over}"
    scan = Dictionary(Scan=image_stream(pdf, image, codec))
    return add_page(pdf, content, (width, height), XObject=scan)


def typeset(angle=0, lines=12):
    """Content that sets lines of text about the middle of an A4 page, turned clockwise."""
    matrix = pikepdf.Matrix().translated(297, 421).rotated(-angle).encode().decode()
    shown = " ".join(f"({line})'" for line in page_text().splitlines()[:lines])
    return f"q {matrix} cm BT /F 11 Tf 14 TL -200 100 Td {shown} ET Q "


def scan_pdf(path, page_angles, codec="jpeg", **saving):
    """A scan with a page for each angle; `None` is a blank one."""
    pdf = pikepdf.new()
    for angle in page_angles:
        add_scan(pdf, Image.new("L", (620, 877), 250) if angle is None else text_page(angle), codec)
    pdf.save(path, compress_streams=False, **saving)
    return path


def sign(path):
    """Give a PDF what a signed one has: a filled signature field, here under a parent."""
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        value = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0")
        field = Dictionary(FT=Name.Sig, Kids=Array([Dictionary(T="first", V=value)]))
        pdf.Root.AcroForm = Dictionary(Fields=Array([field]))
        pdf.save()
    return path


def render(path, number=1, scale=1, annotations=True):
    """A page in RGB as a viewer shows it."""
    with pypdfium2.PdfDocument(path) as pdf:
        bitmap = pdf[number - 1].render(scale, draw_annots=annotations, rev_byteorder=True)
        return np.array(bitmap.to_numpy())


def text_of(path, password=None):
    with pypdfium2.PdfDocument(path, password) as pdf:
        return [page.get_textpage().get_text_range().split() for page in pdf]


def image_bytes(path, password=""):
    with pikepdf.open(path, password=password) as pdf:
        streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
        return sorted(s.read_raw_bytes() for s in streams if s.get("/Subtype") == "/Image")


def listing(folder):
    """Each file under a folder with its bytes, but for the record of finished work."""
    files = (path for path in folder.rglob("*") if path.is_file())
    names = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return {name: data for name, data in names.items() if name != ".ocr-orient.jsonl"}

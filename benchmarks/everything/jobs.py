"""One piece of work in a process of its own: python -m benchmarks.everything.jobs JOB WARM IN OUT

A job loads what it needs, and returns the function to time. That runs first on the small input
`WARM`, and then prints its seconds on `IN`. With `-` for `WARM` it runs once and prints nothing.
"""

import statistics
import sys
import time
from pathlib import Path

from PIL import Image

ANGLE = 92.5  # Of every image, so that a peer that cannot find it can be told it.


def decode(out):
    return lambda path: Image.open(path).load()


def rotate(out):
    """What Pillow takes to correct an image whose angle it is told."""
    return lambda path: Image.open(path).rotate(ANGLE, Image.Resampling.BICUBIC, expand=True)


def rotate_and_save(out):
    def work(path):
        settings = {"compression": "tiff_lzw"} if path.suffix == ".tif" else {}
        rotate(out)(path).save(out.with_suffix(path.suffix), **settings)

    return work


def recode(out):
    """Decode each page, and write it again as it is."""

    def work(path):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            every = {"save_all": True} if file.suffix == ".tif" else {}
            Image.open(file).save(out.with_suffix(file.suffix), **every)

    return work


def render(out):
    import pypdfium2

    def work(path):
        for page in pypdfium2.PdfDocument(path):
            page.render(150 / 72, grayscale=True)
            page.close()

    return work


def detect(out):
    import ocr_orient

    return ocr_orient.detect


def correct(out):
    import ocr_orient

    return ocr_orient.correct


def dewarp(out):
    from ocr_orient import Orienter

    return Orienter(dewarp=True).correct


def fix_pdf(out):
    from ocr_orient_adapters import pdf

    return lambda path: pdf.fix_pdf(path, out.with_suffix(".pdf"))


def lines(out):
    from ocr_orient.lines import LineClassifier

    return _on_crops(LineClassifier().classify)


def words(out):
    from ocr_orient.words import WordReader

    return _on_crops(WordReader().read)


def rapidocr_lines(out):
    from benchmarks.crops import rapidocr

    return _on_crops(rapidocr().cls_and_rotate)


def rapidocr_words(out):
    from benchmarks.crops import rapidocr

    engine = rapidocr()
    return _on_crops(lambda crops: engine.recognize_txt(engine.cls_and_rotate(crops)[0]))


def tesseract(out):
    import pytesseract

    return lambda path: pytesseract.image_to_string(str(path))


def tesseract_hooked(out):
    from ocr_orient_adapters.tesseract import TesseractAdapter

    return TesseractAdapter().image_to_string


def osd_hooked(out):
    from ocr_orient_adapters.tesseract import image_to_osd

    return image_to_osd


def paddle(out, hook=lambda engine: engine):
    from tests.offline_paddle import offline_paddle

    engine = hook(offline_paddle(out, page_model=True, line_model=True))
    return lambda path: engine.predict(str(path))


def paddle_hooked(out):
    from ocr_orient_adapters.paddle import attach

    return paddle(out, attach)


def rapidocr(out):
    from benchmarks import crops

    return crops.rapidocr()


def rapidocr_hooked(out):
    from ocr_orient_adapters.rapidocr import attach

    return attach(rapidocr(out))


def _on_crops(work):
    import cv2

    return lambda folder: work([cv2.imread(str(file)) for file in sorted(folder.iterdir())])


def main(name, warm, source, out):
    Image.MAX_IMAGE_PIXELS = None
    work, times = globals()[name](Path(out)), []
    if warm == "-":
        work(Path(source))
        return
    work(Path(warm))
    while sum(times) < 0.5:
        started = time.perf_counter()
        work(Path(source))
        times.append(time.perf_counter() - started)
    print(f"seconds: {statistics.median(times)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

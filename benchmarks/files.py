"""The whole command on files: speed beside OCRmyPDF, and awkward files.

python -m benchmarks.files MANIFEST [--awkward INDEX]
"""

import argparse
import json
import platform
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pikepdf
from PIL import Image

from benchmarks import docs
from benchmarks.awkward import check_awkward
from benchmarks.everything.inputs import repeat
from benchmarks.stopwatch import keep_bytecode, measure
from ocr_orient import angles
from ocr_orient.manifest import read_manifest
from ocr_orient_adapters.options import cores
from tests.files.builders import add_scan

A4_PX = (2480, 3508)
FIX = [Path(sys.executable).with_name("ocr-orient"), "fix"]
PEER = [sys.executable, "-m", "ocrmypdf", "--quiet", "--rotate-pages", "--deskew"]
PEER += ["--tesseract-timeout", "0", "--output-type", "pdf", "--optimize", "0"]


def make_scan(manifest: Path, path: Path, codec: str, count: int) -> list[int]:
    """A 300 dpi A4 scan of `test` documents, each skewed, half of them turned. Gives the turns."""
    rows = [r for r in read_manifest(manifest) if (r.split, r.domain) == ("test", "documents")]
    random, pdf, turns = np.random.default_rng(0), pikepdf.new(), []
    grain = random.normal(0, 3, A4_PX[::-1]).astype(np.float32)
    for index in np.resize(random.permutation(len(rows)), count):
        gray, turn = rows[index].gray(), int(random.choice([0, 0, 0, 90, 180, 270]))
        centre, scale = np.divide(gray.shape[::-1], 2), min(np.divide(A4_PX, gray.shape[::-1]))
        matrix = cv2.getRotationMatrix2D(centre, random.uniform(-3, 3), 0.95 * scale)
        matrix[:, 2] += np.divide(A4_PX, 2) - centre
        page = cv2.warpAffine(gray, matrix, A4_PX, borderValue=np.median(gray))
        if codec == "ccitt":
            page = cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[1]
        else:
            page = cv2.convertScaleAbs(page + grain)
        image = Image.fromarray(np.rot90(page, -turn // 90))
        add_scan(pdf, image.convert("RGB") if codec == "jpeg" else image, codec, dpi=300)
        turns.append(angles.turn(turn + rows[index].angle))
    pdf.save(path)
    return turns


def speed(scan: Path, turns: list[int], peer_pages: int) -> dict:
    """Ours and the peer with the same cores. A shorter run of the peer is compared by the page."""
    out, peer_pages = scan.with_stem("out"), min(peer_pages, len(turns))
    ours = measure(*FIX, scan, out)
    with pikepdf.open(out) as pdf:
        upright = sum((p.rotation + t) % 360 == 0 for p, t in zip(pdf.pages, turns, strict=True))
    ours |= {"pages": len(turns), "upright": upright, "size_ratio": _size_ratio(out, scan)}
    repeat(scan, peer_pages, short := scan.with_stem("short"))
    measure(*PEER, "--version")
    peer = measure(*PEER, "--jobs", cores(), short, out)
    peer |= {"pages": peer_pages, "size_ratio": _size_ratio(out, short)}
    ratios = {
        f"times_faster_{clock}": round(
            peer[f"{clock}_s"] / peer_pages * len(turns) / ours[f"{clock}_s"], 1
        )
        for clock in ("wall", "cpu")
    }
    return {"ours": ours, "ocrmypdf": peer, **ratios}


def _size_ratio(output: Path, source: Path) -> float:
    return round(output.stat().st_size / source.stat().st_size, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--awkward", type=Path, help="a CSV of files with their expected_angles")
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--peer-pages", type=int, default=100, help="OCRmyPDF takes seconds a page")
    options = parser.parse_args()
    setup = {"machine": platform.machine(), "cores": cores(), "ocrmypdf": version("ocrmypdf")}
    results: dict = {"setup": setup, "speed": {}}
    with TemporaryDirectory() as folder:
        keep_bytecode(folder)
        for codec in ("jpeg", "ccitt"):
            scan = Path(folder, f"{codec}.pdf")
            turns = make_scan(options.manifest, scan, codec, options.pages)
            measure(*FIX, scan, scan.with_stem("out"), "--pages", 1)
            results["speed"][codec] = speed(scan, turns, options.peer_pages)
        if options.awkward:
            results["awkward"] = check_awkward(options.awkward, Path(folder))
    print(json.dumps(results, indent=1))
    docs.store("files", results)


if __name__ == "__main__":
    main()

"""The whole command on files: speed beside OCRmyPDF, memory, cold start, and awkward files.

python -m benchmarks.files MANIFEST [--awkward INDEX] [--only PART ...]
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pikepdf
from PIL import Image

from benchmarks.awkward import check_awkward
from ocr_orient import angles
from ocr_orient.manifest import read_manifest
from ocr_orient_adapters.options import cores
from tests.files.builders import add_scan

RESULTS = Path(__file__).parent / "results" / "files.json"
PARTS = ("speed", "scale", "cold", "awkward")
A4_PX = (2480, 3508)
FIX = [Path(sys.executable).with_name("ocr-orient"), "fix"]
PEER = [sys.executable, "-m", "ocrmypdf", "--quiet", "--rotate-pages", "--deskew"]
PEER += ["--tesseract-timeout", "0", "--output-type", "pdf", "--optimize", "0"]
IMPORTS = "import numpy, cv2, PIL.Image, onnxruntime, pikepdf, pypdfium2, typer"
# A small process in between, because a child's peak memory starts at its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def measure(*command: object) -> dict[str, float]:
    """A command's seconds on the clock and on the CPU, and the peak MB of its largest process."""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    arguments = [sys.executable, "-S", "-c", STOPWATCH, *map(str, command)]
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    values = (round(float(value), 3) for value in done.stdout.split())
    return dict(zip(("wall_s", "cpu_s", "peak_mb"), values, strict=True))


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


def resized(scan: Path, count: int) -> Path:
    """A scan of so many pages: its first ones, or all of them repeated as separate streams."""
    pdf, path = pikepdf.new(), scan.with_stem(f"{scan.stem}-{count}")
    with ExitStack() as sources:
        while len(pdf.pages) < count:
            pdf.pages.extend(
                sources.enter_context(pikepdf.open(scan)).pages[: count - len(pdf.pages)]
            )
        pdf.save(path)
    return path


def speed(scan: Path, turns: list[int], peer_pages: int) -> dict:
    """Ours and the peer with the same cores. A shorter run of the peer is compared by the page."""
    out, peer_pages = scan.with_stem("out"), min(peer_pages, len(turns))
    ours = measure(*FIX, scan, out)
    with pikepdf.open(out) as pdf:
        upright = sum((p.rotation + t) % 360 == 0 for p, t in zip(pdf.pages, turns, strict=True))
    ours |= {"pages": len(turns), "upright": upright, "size_ratio": _size_ratio(out, scan)}
    short = resized(scan, peer_pages)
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


def scale(scan: Path, most: int) -> dict:
    """Time and memory on a long scan and on a tenth of it."""
    results = {}
    for count in (most // 10, most):
        source = resized(scan, count)
        results[count] = measure(*FIX, source, scan.with_stem("out"))
        results[count]["file_mb"] = round(source.stat().st_size / 1e6)
        source.unlink()
    return results


def cold(scan: Path) -> dict:
    """Medians of seven new processes that fix one page, and of seven that only import."""
    fix = (*FIX, resized(scan, 1), scan.with_stem("out"))
    runs = [(measure(*fix), measure(sys.executable, "-c", IMPORTS)) for _ in range(7)]
    return {
        name: {key: statistics.median(run[side][key] for run in runs) for key in runs[0][side]}
        for side, name in enumerate(("one_page", "bare_imports"))
    }


def _size_ratio(output: Path, source: Path) -> float:
    return round(output.stat().st_size / source.stat().st_size, 4)


def main() -> None:
    """Run the chosen parts, and replace their entries in the results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--awkward", type=Path, help="a CSV of files with their expected_angles")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--peer-pages", type=int, default=100, help="OCRmyPDF takes seconds a page")
    parser.add_argument("--scale-pages", type=int, default=2000)
    options = parser.parse_args()
    fresh: dict = {part: {} for part in options.only if part != "awkward"}
    with TemporaryDirectory() as folder:
        # An installed wheel has its bytecode, and a checkout may not. The first run leaves it here.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        for codec in ("jpeg", "ccitt") if fresh else ():
            scan = Path(folder, f"{codec}.pdf")
            count = 1 if set(fresh) == {"cold"} else options.pages
            turns = make_scan(options.manifest, scan, codec, count)
            measure(*FIX, resized(scan, 1), scan.with_stem("out"))
            if "speed" in fresh:
                fresh["speed"][codec] = speed(scan, turns, options.peer_pages)
            if "scale" in fresh:
                fresh["scale"][codec] = scale(scan, options.scale_pages)
            if "cold" in fresh:
                fresh["cold"][codec] = cold(scan)
        if options.awkward and "awkward" in options.only:
            fresh["awkward"] = check_awkward(options.awkward, Path(folder))
    print(json.dumps(fresh, indent=1))
    setup = {"machine": platform.machine(), "cores": cores(), "ocrmypdf": version("ocrmypdf")}
    earlier = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    RESULTS.write_text(json.dumps(earlier | {"setup": setup} | fresh, indent=1) + "\n")


if __name__ == "__main__":
    main()

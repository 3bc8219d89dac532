"""The vision signal, against a mock endpoint on loopback."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from ocr_orient.errors import EngineError
from ocr_orient.tables import read_table
from ocr_orient_adapters.engine import Adapter
from ocr_orient_adapters.labelling import reading
from ocr_orient_adapters.labelling.labeller import Labeller
from ocr_orient_adapters.labelling.vision import CELL_PX, NoAnswerError, Vision, candidates, grid
from tests.engines.notes import note, run

KEY = "key-for-the-test"
PAGE = np.asarray(note(210))


class Endpoint(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, repeating the last: a status, a body or a function."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers["Authorization"], request))
        reply = self.server.replies[min(len(self.server.requests), len(self.server.replies)) - 1]
        if reply is None:
            self.rfile.read()  # Silence, until the client hangs up.
            return
        status, body = (reply, f'{{"error": "{KEY}"}}') if isinstance(reply, int) else (200, reply)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write((body(request) if callable(body) else body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def saying(text):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]})


def looking(request):
    """Picks the cell in which the title lies level at the top, as a model would."""
    url = request["messages"][0]["content"][1]["image_url"]["url"]
    sheet = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))), float)
    cells = sheet.reshape(2, CELL_PX, 3, CELL_PX).swapaxes(1, 2).reshape(6, CELL_PX, CELL_PX)
    upright = np.asarray(grid(PAGE, [210]))[:CELL_PX, :CELL_PX]
    index = np.abs(cells - upright)[:, 80:].sum(axis=(1, 2)).argmin() + 1
    return saying(f'```json\n{{"index": {index}, "confidence": 0.9, "mixed": false}}\n```')


class Illiterate(Adapter):
    def read(self, image):
        return []


@pytest.fixture
def labeller(server, monkeypatch):
    monkeypatch.setattr(reading, "own_osd", lambda _: (0, 0.0))
    return Labeller(Illiterate(), Vision(server.url, "mock"))


def test_the_grid_offers_every_quarter_turn_and_shows_each_angle_undone():
    assert sorted(candidates(358)) == [0, 15, 90, 180, 270, 345]
    marked = np.full((100, 100), 255, np.uint8)
    marked[40:60, 80:] = 0  # The top of a page that is turned by 90°.
    assert grid(marked, [90]).getpixel((CELL_PX // 2, 40)) == 0


def test_the_model_settles_a_page_that_the_engine_cannot_read_after_a_rate_limit(server, labeller):
    server.replies = [429, looking]
    found = labeller(PAGE)
    assert not found.doubt and found.fused.signals == ("profile", "vision")
    assert found.fused.angle == pytest.approx(210, abs=0.5)
    assert [key for key, _ in server.requests] == [f"Bearer {KEY}"] * 2


def test_a_page_that_the_model_calls_mixed_goes_to_review(server, labeller):
    server.replies = [saying('{"index": 1, "mixed": true}')]
    assert "mixed" in labeller(PAGE).doubt


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (429, "HTTP 429"),
        (503, "HTTP 503"),
        (None, "timed out"),
        ("<html>", "malformed"),
        ('{"choices": []}', "malformed"),
        (saying(None), "malformed"),
        (saying("The second."), "malformed"),
        (saying('{"index": 0}'), "malformed"),
        (saying('{"index": 2, "confidence": "high"}'), "malformed"),
    ],
)
def test_failed_requests(server, reply, cause):
    server.replies = [reply]
    with pytest.raises(NoAnswerError, match=cause):
        Vision(server.url, "mock", 0.1 if reply is None else 30).signal(PAGE, 210)


def test_a_refusal_stops_the_run_and_does_not_quote_the_key(server):
    server.replies = [401]
    with pytest.raises(EngineError, match="HTTP 401") as raised:
        Vision(server.url, "mock").signal(PAGE, 210)
    assert KEY not in str(raised.value) and raised.value.__suppress_context__


def test_the_command_warns_notes_a_failure_and_stores_no_key(pytesseract, server, tmp_path, capsys):
    server.replies = [500]
    note(210).save(tmp_path / "a.png")
    manifest = tmp_path / "manifest.csv"
    endpoint = ("--vision-url", server.url, "--vision-model", "mock")
    code, out, err = run(capsys, "label", tmp_path, "-o", manifest, *endpoint)
    (row,) = read_table(manifest, ["file"])
    assert (code, row["status"]) == (0, "approved") and "HTTP 500" in row["note"]
    assert "Pages leave this machine" in err
    assert KEY not in out + err + manifest.read_text()

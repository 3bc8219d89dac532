"""A vision-language model picks the upright one of six rotations. Pages leave the machine."""

import base64
import io
import json
import os
import random
import re

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr_orient import angles
from ocr_orient.errors import EngineError, OrientError
from ocr_orient.fusion import Signal
from ocr_orient_adapters.extras import require
from ocr_orient_adapters.labelling.marks import resized

STEP_DEG = 15
SIGMA_DEG = 5.0  # About the error of rounding to the step.
CELL_PX = 640
PROMPT = (
    "The picture shows one page six times, each turned differently and numbered at its top left. "
    "In which one is the main text upright and level? Judge by the letters, not by the paper's "
    "edges, rules or photographs. If the text runs in several directions, set mixed; if there is "
    "too little to tell, set unreadable. Answer with this JSON object only: "
    '{"index": 1 to 6, "confidence": 0 to 1, "mixed": boolean, "unreadable": boolean}'
)


class NoAnswerError(OrientError):
    """One request failed in a way that the next may not."""


class Vision:
    """An OpenAI-compatible chat endpoint. Its key, if it needs one, is in `OPENAI_API_KEY`."""

    def __init__(self, url: str, model: str, timeout_s: float = 60) -> None:
        self._openai, self.model = require("openai"), model
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "none"
        self._client = self._openai.OpenAI(base_url=url, api_key=key, timeout=timeout_s)

    def signal(self, gray: np.ndarray, guess: float) -> Signal | None:
        """The model's choice, or `None` if it finds the text mixed or unreadable.

        Raises:
            NoAnswerError: The retries met only time-outs or rate limits, or the reply was bad.
            EngineError: The endpoint cannot be reached, or refuses us.
        """
        offered = candidates(guess)
        reply = self._ask(grid(gray, offered))
        try:
            answer = json.loads(re.findall(r"\{[^{}]*\}", reply)[-1])
            if answer.get("mixed") is True or answer.get("unreadable") is True:
                return None
            angle = {str(n): angle for n, angle in enumerate(offered, 1)}[str(answer["index"])]
            confidence = min(1.0, max(0.01, float(answer.get("confidence", 1))))
        except (ValueError, LookupError, TypeError):
            raise NoAnswerError("malformed reply") from None
        return Signal("vision", angle, SIGMA_DEG / confidence)

    def _ask(self, picture: Image.Image) -> str:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=85)
        url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
        content = [
            {"type": "text", "text": PROMPT},
            {"type": "image_url", "image_url": {"url": url}},
        ]
        # No error is chained or quoted: a server may echo the key.
        try:
            reply = self._client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": content}]
            )
            return str(reply.choices[0].message.content)
        except self._openai.APITimeoutError:
            raise NoAnswerError("timed out") from None
        except self._openai.APIConnectionError:
            raise EngineError("cannot reach the vision endpoint; check --vision-url") from None
        except self._openai.APIStatusError as error:
            if error.status_code == 429 or error.status_code >= 500:
                raise NoAnswerError(f"HTTP {error.status_code}") from None
            raise EngineError(
                f"the vision endpoint answered HTTP {error.status_code}; check OPENAI_API_KEY, "
                "--vision-url and --vision-model"
            ) from None
        except (self._openai.APIError, ValueError, LookupError, TypeError, AttributeError):
            raise NoAnswerError("malformed reply") from None


def candidates(guess: float) -> list[float]:
    """The step nearest the guess, its two neighbours and its three quarter turns, shuffled."""
    nearest = round(guess / STEP_DEG) * STEP_DEG
    offered = [angles.wrap(nearest + more) for more in (0, -STEP_DEG, STEP_DEG, 90, 180, 270)]
    return random.Random(guess).sample(offered, len(offered))


def grid(gray: np.ndarray, offered: list[float]) -> Image.Image:
    """The page with each of six angles undone, in two numbered rows."""
    small = Image.fromarray(resized(gray, CELL_PX / max(gray.shape)))
    sheet = Image.new("L", (3 * CELL_PX, 2 * CELL_PX))
    for index, angle in enumerate(offered):
        cell = Image.new("L", (CELL_PX, CELL_PX), 255)
        cell.paste(small, ((CELL_PX - small.width) // 2, (CELL_PX - small.height) // 2))
        cell = cell.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)
        draw = ImageDraw.Draw(cell)
        draw.rectangle((0, 0, CELL_PX, CELL_PX), outline=0, width=2)
        draw.rectangle((0, 0, 56, 64), fill=0)
        draw.text((14, 4), str(index + 1), 255, ImageFont.load_default(48))
        sheet.paste(cell, (index % 3 * CELL_PX, index // 3 * CELL_PX))
    return sheet

import numpy as np

from ocr_orient.detection import Detection
from ocr_orient.runtime import Folder


class Cascade:
    def __init__(self, models: Folder, threads: int) -> None: ...

    def detect(self, pixels: np.ndarray, *, deskew: bool) -> Detection:
        raise NotImplementedError("the page models are not trained yet")

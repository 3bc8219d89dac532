"""Small gray views of a page. Each reads only the pixels that it needs from the original."""

import math

import cv2
import numpy as np

from ocr_orient.images import gray

# A view's scale is given by its "side": the geometric mean of the page's width and height in the
# view's pixels. That suits a long receipt as well as a sheet of A4.
SCOUT_SIDE = 176
CELL_PX = 16  # The networks' total stride; their inputs are multiples of it.
CROP_PX = 64
CROP_SIDES = np.array([2300, 1500, 1000, 650, 400, 240, 140])
MIN_STEP = 0.55  # Source pixels per crop pixel. Enlarging further shows nothing new.

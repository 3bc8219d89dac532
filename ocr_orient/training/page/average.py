"""Average the page models of several folders, which must descend from the same weights.

python -m ocr_orient.training.page.average OUT FOLDER...

After a short run, the mean of its start and its end keeps most of the gain and forgets less.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from torch.optim.swa_utils import AveragedModel

from ocr_orient.training.page.networks import PageNetworks


def average(folders: Sequence[Path]) -> PageNetworks:
    """Networks with the mean of the folders' weights and normalisation statistics."""
    networks = PageNetworks()
    mean = AveragedModel(networks, use_buffers=True)
    for folder in folders:
        networks.load(folder)
        mean.update_parameters(networks)
    networks.load_state_dict(mean.module.state_dict())
    return networks.eval()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="it still needs calibrating")
    parser.add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    average(options.folders).save(options.out)

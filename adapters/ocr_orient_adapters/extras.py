"""Optional packages are imported when they are needed, and a missing one names its cure."""

import importlib
from types import ModuleType

from ocr_orient.errors import MissingExtraError


def require(module: str, package: str | None = None) -> ModuleType:
    """Import an optional module. `package` is its name for pip, where that differs.

    Raises:
        MissingExtraError: It is not installed.
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = package or module.partition(".")[0]
        raise MissingExtraError(
            f"this needs {package} ({error}); run: pip install {package}"
        ) from error

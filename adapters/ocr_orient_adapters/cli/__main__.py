"""`python -m ocr_orient_adapters.cli`, for where the `ocr-orient` script is not on the PATH."""

from ocr_orient_adapters.cli import main

if __name__ == "__main__":
    main()

"""Opening and saving a PDF's objects, with its encryption and its streams as they were."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import pikepdf

from ocr_orient import decoding
from ocr_orient.errors import InputError, PasswordError
from ocr_orient_adapters.pdf import objects

# qpdf would compress an image anew that has no filters but these.
_REPACKED = {"/ASCII85Decode", "/ASCIIHexDecode", "/LZWDecode", "/FlateDecode"}


def open_pdf(
    path: Path, password: str | None, resources: ExitStack
) -> tuple[pikepdf.Pdf, str, bool]:
    """The PDF, the password that opened it, and whether its structure had to be rebuilt."""
    with decoding.guarded(path):
        file = resources.enter_context(
            path.open("rb")
        )  # pikepdf fails on names that are not UTF-8.
        try:
            pdf, password = _unlocked(file, path, password)
        except pikepdf.PdfError as error:
            cause = str(error).removeprefix(f"stream {file}").strip(": ")
            raise InputError(f"{path}: damaged or truncated ({cause})") from error
        resources.enter_context(pdf)
        repaired = any("file is damaged" in warning for warning in pdf.get_warnings())
        if repaired and _ends_early(path):
            raise InputError(f"{path}: truncated (the end of the PDF is missing)")
        return pdf, password, repaired


def is_signed(pdf: pikepdf.Pdf) -> bool:
    """Whether the file is certified, or a signature field in it is filled in."""
    if objects.at(pdf.Root, "/Perms", "/DocMDP") is not None:
        return True
    fields, seen = objects.elements(objects.at(pdf.Root, "/AcroForm", "/Fields")), set()
    while fields:
        field = fields.pop()
        if isinstance(field, pikepdf.Dictionary) and field.objgen not in seen:
            if field.is_indirect:
                seen.add(field.objgen)
            if objects.at(field, "/V", "/ByteRange") is not None:
                return True
            fields.extend(objects.elements(field.get("/Kids")))
    return False


def save(pdf: pikepdf.Pdf, file: BinaryIO) -> None:
    """Write the PDF with the same encryption, and each image stream byte for byte."""
    compress = not any(_would_be_repacked(item) for item in pdf.objects)
    pdf.save(
        file, encryption=pdf.is_encrypted, fix_metadata_version=False, compress_streams=compress
    )


def _unlocked(file: BinaryIO, path: Path, password: str | None) -> tuple[pikepdf.Pdf, str]:
    # A batch's password is for the files that need one: the others would refuse it.
    for attempt in dict.fromkeys(("", password or "")):
        # Encryption older than AES-256 spells accents in the PDF's own encoding.
        for spelling in dict.fromkeys((attempt.encode(), attempt.encode("pdfdoc", "replace"))):
            with suppress(pikepdf.PasswordError):
                return pikepdf.open(file, password=spelling), attempt
    cause = "the password is wrong" if password else "encrypted; give its --password"
    raise PasswordError(f"{path}: {cause}")


def _ends_early(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - (1 << 20)))
        tail = file.read()
    return max(tail.rfind(end) for end in (b"trailer", b"startxref", b"%%EOF")) <= tail.rfind(
        b"obj"
    )


def _would_be_repacked(item: pikepdf.Object) -> bool:
    if not isinstance(item, pikepdf.Stream) or item.get("/Subtype") != "/Image":
        return False
    names = objects.filters(item)
    return names != ["/FlateDecode"] and set(names) <= _REPACKED

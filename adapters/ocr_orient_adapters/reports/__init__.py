"""What was decided about each page: as records, as JSON or CSV, and as a page to review."""

from ocr_orient_adapters.reports.records import Action, FileReport, Outcome, PageRecord

__all__ = ["Action", "FileReport", "Outcome", "PageRecord"]

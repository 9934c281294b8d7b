"""A segmentation as one HTML page: `report.ipynb` is run by papermill and set in `page.html` by nbconvert."""

from ._write import write_report

__all__ = ["write_report"]

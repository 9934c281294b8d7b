"""The paper's six labelled tables, from the bundled copies, UCI's server or UCI's original files."""

from ._load import load_dataset

__all__ = ["load_dataset"]

"""The book: the notebooks with their committed outputs, and the docs, as a site that needs no network.

Its source folder is the project's top one, so that a link works in the repository and in the book alike.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "clusterlib"
extensions = ["myst_nb", "offline_math", "offline_search", "folder_links", "printed_cells"]

root_doc = "book/contents"
include_patterns = [
    "book/*.md",
    "notebooks/*.ipynb",
    "docs/*.md",
    "data/README.md",
    "teaching/project/*.md",
    "teaching/project/*.ipynb",
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
]
exclude_patterns = [".*", "build", "**/.ipynb_checkpoints"]

nb_execution_mode = "off"  # nbval has compared the outputs with a run
myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_allow_space = False  # "$5 or $6" is money
myst_heading_anchors = 4

html_theme = "furo"
html_title = "clusterlib"
html_math_renderer = "mathml"
html_show_copyright = False
html_copy_source = False
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["style.css"]
html_extra_path = ["index.html"]
html_theme_options = {"top_of_page_buttons": []}

"""What every notebook's kernel inherits under nbval."""

# At its first import, matplotlib remarks on an unwritable config folder, and on building its font cache. From
# a kernel, that would be an output which nbval does not expect. Here it is harmless, and matplotlib leaves
# the folder that it settled on in MPLCONFIGDIR.
import matplotlib.font_manager  # noqa: F401

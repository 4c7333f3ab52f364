"""Finding the lines of writing on a bare page image."""

from hwr.imaging.linefinding.finder import find_lines
from hwr.imaging.linefinding.single import is_single_line

__all__ = ["find_lines", "is_single_line"]

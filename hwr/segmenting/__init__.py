"""Finding the lines of writing on a bare page image."""

from hwr.segmenting.classic.finder import find_lines
from hwr.segmenting.single import is_single_line

__all__ = ["find_lines", "is_single_line"]

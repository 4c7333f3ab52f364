"""Array types for annotations. Docstrings give shapes and, where it matters, precision."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

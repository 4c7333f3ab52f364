"""Handwriting recognition that needs no GPU."""

import lazy_loader

# The public names stand in __init__.pyi. Each is imported on first use,
# so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Log-linear models on any features: training, conditioning and maximum discrimination."""

import lazy_loader

# The public names stand in __init__.pyi. Each is imported on first use,
# since decoding must not wait for SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The one image loader: any ordinary scan becomes grey, upright, dark ink on light paper."""

import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence, PngImagePlugin, UnidentifiedImageError

from hwr.imaging.negatives import as_positive, sample
from hwr.imaging.previews import previews
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike
from hwr.support.memory import alone_in_memory

ImageSource = PathLike | Image.Image | Array

MAX_PIXELS = 175_000_000
"""An A2 page at 600 dpi has 139 million."""
MAX_PAGES = 10_000

# Pillow also opens formats that no scanner writes, one of them by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF", "PPM", "AVIF")
# Pillow's decoders report damage in all these ways.
_DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    TypeError,
    LookupError,
    OverflowError,
    RuntimeError,
)
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"\0\0\0\x0cjP  ")
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_ORIENTATION = 0x0112
_PIXELS_A_STRIP, _PIXELS_OF_A_LARGE_SCAN = 1 << 19, 1 << 24

# Pillow warns from 89 million pixels; MAX_PIXELS takes the place of that warning.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# It also warns of odd tags, which do the pixels no harm.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
# Its limit of 1 MB is less than the editing history or colour profile that some PNGs carry.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 32 << 20)


def load_image(source: ImageSource, index: int = 0, exact: bool = False) -> Array:
    """Return uint8[H, W]. `index` picks a page of a TIFF or PDF; arrays are grey, RGB or RGBA.

    A JPEG's grey is the one that it stores. With `exact` it is computed from the colours, like any
    other file's, which takes twice as long and differs by rounding.
    """
    if isinstance(source, np.ndarray):
        image = _from_array(source)
    elif isinstance(source, Image.Image):
        with _reading(getattr(source, "filename", "") or "image"):
            image = _flatten(ImageOps.exif_transpose(source))
    elif isinstance(source, str | os.PathLike):
        image = load_scan(source, index, as_grey=not exact)
    else:
        raise InputError(f"an image is a path, a PIL image or an array, not {type(source)}")
    return as_positive(_grey_pixels(image))


def load_scan(
    path: PathLike, index: int = 0, least_side: int = 0, as_grey: bool = False
) -> Image.Image:
    """Return a page as a viewer shows it: upright and opaque, in mode 1, L or RGB.

    With `least_side`, a JPEG may come smaller, and with `as_grey` grey. Both are quicker.
    """
    if is_pdf(path):
        from hwr.imaging import pdf

        return pdf.render_page(Path(path), index, MAX_PIXELS)
    with _open(path, index) as image:
        pixels = image.width * image.height
        if least_side or as_grey:
            width, height = (max(least_side * side // max(image.size), 1) for side in image.size)
            image.draft("L" if as_grey else None, (width, height) if least_side else None)
        # A progressive JPEG takes up to six bytes a pixel while it is decoded.
        is_costly = image.info.get("progressive") and pixels > _PIXELS_OF_A_LARGE_SCAN
        with alone_in_memory() if is_costly else nullcontext():
            image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return _flatten(image)


def scan_size(path: Path, index: int = 0) -> tuple[int, int]:
    """The size that `load_scan` would give. Only a PDF is decoded for it."""
    if is_pdf(path):
        return load_scan(path, index).size
    with _open(path, index) as image:
        # These formats' readers report the size as it is shown.
        is_turned = image.format not in ("TIFF", "HEIF") and exif_orientation(path, index) > 4
        return (image.height, image.width) if is_turned else image.size


def page_indexes(path: Path) -> list[int]:
    """Return the `index` of each page in a file, without a TIFF's previews."""
    if is_pdf(path):
        from hwr.imaging import pdf

        indexes = list(range(min(pdf.count_pages(path), MAX_PAGES + 1)))
    elif (head := _head(path)).startswith((b"II", b"MM")) or path.suffix.lower() in (
        ".tif",
        ".tiff",
    ):
        with _reading(path):
            stat = path.stat()
        indexes = list(_tiff_pages(path, stat.st_ino, stat.st_size, stat.st_mtime_ns))
    elif head.startswith((b"GIF", b"RIFF", b"\x89PNG")) or _is_heif(head):
        indexes = [0]
        with suppress(InputError), _open(path) as image:  # Damage is reported when it is read.
            indexes = list(range(min(getattr(image, "n_frames", 1), MAX_PAGES + 1)))
    else:  # The further pictures in a camera's JPEG are previews.
        return [0]
    if len(indexes) > MAX_PAGES:
        raise InputError(f"{path}: has more than the limit of {MAX_PAGES:,} pages")
    return indexes


def size_in_inches(path: Path, index: int = 0) -> tuple[float, float] | None:
    """Return the page's width and height, if the file states a resolution."""
    if is_pdf(path):
        from hwr.imaging import pdf

        return pdf.size_in_inches(path, index)
    with _open(path, index) as image:
        across, down = map(float, image.info.get("dpi", (0, 0)))
        # Without a resolution, TIFF says 1, and cameras say 72.
        if not (across > 72.5 and down > 72.5):
            return None
        width, height = image.width / across, image.height / down
        turned = image.format != "TIFF" and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        return (height, width) if turned else (width, height)


def exif_orientation(path: Path, index: int = 0) -> int:
    """How `load_scan` turned or mirrored the stored pixels, as EXIF numbers it; 1 if it did not."""
    if is_pdf(path):
        return 1
    with _open(path, index) as image:
        if image.format == "PNG" and "exif" not in image.info:  # Looking further would decode it.
            return 1
        stated = image.info.get("original_orientation") or image.getexif().get(_ORIENTATION)
        return int(stated) if stated and stated in range(1, 9) else 1


def is_pdf(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".pdf")


def is_raster(path: Path) -> bool:
    """Whether a file begins as a scan does, whatever its name."""
    return os.path.isfile(path) and _head(path).startswith(_SIGNATURES)  # noqa: PTH113


@lru_cache(maxsize=4096)
def _tiff_pages(path: Path, *version: int) -> tuple[int, ...]:
    """It may have to decode the pictures, so the answer is kept for this `version` of the file."""
    with _open(path) as image:
        frames = zip(range(MAX_PAGES + 1), ImageSequence.Iterator(image), strict=False)
        sizes = {
            index: frame.size
            for index, frame in frames
            if not frame.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK
        }
    unmarked: set[int] = set()
    if len(sizes) > 1:
        with suppress(InputError):  # Damage is reported when the page is read.
            unmarked = previews(sizes, partial(load_scan, path))
    return tuple(index for index in sizes if index not in unmarked) or (0,)


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(12)
    return b""


def _is_heif(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and not head[8:].startswith(b"avi")


@cache
def _heif_format() -> str:
    import pi_heif

    pi_heif.register_heif_opener()
    return "HEIF"


@contextmanager
def _reading(name: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: is damaged, or not an image in a known format") from error
    except (*_DAMAGE, struct.error) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged: {error}"
        raise InputError(f"{name}: {cause}") from error


@contextmanager
def _open(path: PathLike, index: int = 0) -> Iterator[Image.Image]:
    with _reading(path), Path(path).open("rb") as file:
        is_heif = _is_heif(file.peek(12)[:12])
        image = Image.open(file, formats=("AVIF", _heif_format()) if is_heif else _FORMATS)
        if index or is_heif:
            image.seek(index)
        if image.width * image.height > MAX_PIXELS:
            raise _too_large(path)
        yield image


def _too_large(name: PathLike) -> InputError:
    return InputError(f"{name}: has more than the limit of {MAX_PIXELS:,} pixels; scale it down")


def _grey_pixels(image: Image.Image) -> Array:
    """In strips: taken whole, a scan would be in memory four times over."""
    grey = np.empty((image.height, image.width), np.uint8)
    rows = max(_PIXELS_A_STRIP // image.width, 1)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        grey[top : top + rows] = np.asarray(strip if strip.mode == "L" else strip.convert("L"))
    return grey


def _from_array(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            f"an image array holds numbers in rows, columns and at most 4 channels, "
            f"not {array.dtype}{list(array.shape)}"
        )
    return _flatten(Image.fromarray(_to_bytes(array)))


def _to_bytes(values: Array) -> Array:
    """Scale to uint8 from the fewest bits that hold the values: 12-bit scans come as 16-bit."""
    if values.dtype == np.uint8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0)
    top = float(levels.max())
    # Resampled floats overshoot 1 a little.
    full = 1 if top < 2 else max(255, (1 << int(top).bit_length()) - 1)
    levels *= 255 / full
    return np.rint(levels, out=levels).clip(0, 255, out=levels).astype(np.uint8)


def _flatten(image: Image.Image) -> Image.Image:
    if not image.width or not image.height:
        raise InputError("the image has no pixels")
    if image.mode in ("I", "F") or image.mode.startswith("I;"):
        return Image.fromarray(_to_bytes(np.asarray(image)))
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        return _on_paper(image.convert("RGBA"))
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def _on_paper(image: Image.Image) -> Image.Image:
    """Fill what is transparent with the paper's shade or, where only ink is left, its opposite."""
    alpha = image.getchannel("A")
    shades = sample(np.asarray(image.convert("L")))
    opacity = sample(np.asarray(alpha))
    if not opacity.any():
        paper = 255
    elif opacity.mean() > 128:
        paper = int(np.median(shades[opacity > 128]))
    else:
        paper = 0 if shades[opacity > 0].min() > 200 else 255
    flat = Image.new("RGB", image.size, (paper,) * 3)
    flat.paste(image, mask=alpha)
    return flat

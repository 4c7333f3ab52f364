"""From files to pixels, from pages to lines, and from lines to a standard size."""

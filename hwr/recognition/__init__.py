"""From a page in memory to scored lines, and from those to text."""

"""TEI P5: a header for each document, a facsimile, and text whose breaks point to its zones."""

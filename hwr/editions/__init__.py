"""Outputs that are a whole folder made of documents: a website, IIIF and METS."""

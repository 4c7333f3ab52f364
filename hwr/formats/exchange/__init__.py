"""Zips of scans and PAGE 2013 files that eScriptorium and Transkribus take as they are."""

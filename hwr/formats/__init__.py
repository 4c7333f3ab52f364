"""One module or package for each file format, its reader beside its writer."""

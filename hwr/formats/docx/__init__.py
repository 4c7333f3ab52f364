"""A Word document, written a page at a time. python-docx would hold all pages in memory."""

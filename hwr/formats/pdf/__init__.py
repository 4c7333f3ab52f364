"""The scan as a PDF, with invisible text that can be searched and copied."""

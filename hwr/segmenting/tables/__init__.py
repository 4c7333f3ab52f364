"""Finding the rows and columns of tables, and fitting a form to a page."""

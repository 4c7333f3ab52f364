"""What people do to a page, as pure functions from a page to a page."""

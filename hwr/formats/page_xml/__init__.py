"""PAGE XML."""

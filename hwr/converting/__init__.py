"""Turning other programs' line models into ours."""

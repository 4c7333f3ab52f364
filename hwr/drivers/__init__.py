"""What `hwr decode`, `segment`, `align` and `export` do, from their inputs to their output."""

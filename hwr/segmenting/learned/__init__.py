"""Finding baselines and regions with a small network."""

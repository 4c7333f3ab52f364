"""Character models: topology, alignment and the Gaussian baseline."""

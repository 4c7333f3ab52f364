"""From a matrix of state scores to text."""

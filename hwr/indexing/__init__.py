"""Finding words in the ink, even where the best transcript has them wrong."""

"""The recipe that turns transcribed lines into a model."""

"""From normalised lines to the feature vectors that emission models see."""

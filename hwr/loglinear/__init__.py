"""Log-linear models on any features: training, conditioning and maximum discrimination."""

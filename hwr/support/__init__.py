"""What any part may need: files, kernels, threads, progress and text."""

"""Training of the convolutional feature map. Only this package imports PyTorch."""

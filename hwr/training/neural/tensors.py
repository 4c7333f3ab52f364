"""What all the networks need of PyTorch's tensors."""

import numpy as np
import torch
from torch import Tensor


def fast_precision(values: Tensor) -> torch.autocast:
    """bfloat16 on a processor that has it built in, where it halves the time of training."""
    capabilities: dict = getattr(torch.cpu, "get_capabilities", dict)()
    is_fast = values.is_cpu and capabilities.get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=is_fast)


def as_array(tensor: Tensor) -> np.ndarray:
    return np.array(tensor.detach().cpu().numpy(), np.float32, order="C")

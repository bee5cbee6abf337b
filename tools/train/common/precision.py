"""Compute in bfloat16 where the processor has instructions for it, which about halves the time."""

import torch


def fast_floats() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())

"""Choosing the device and the precision, and the process settings that make training fast and repeatable."""

import ctypes
import os
import platform
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import torch
from llvmlite import binding as llvm
from torch import Tensor, nn

from toyshift.learn.setting import Recipe

ALL_THREADS = min(torch.get_num_threads(), joblib.cpu_count())  # joblib knows a container's limit
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # glibc's malloc.h


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool

    def features(self, backbone: nn.Module, images: Tensor) -> Tensor:
        """The backbone alone runs in low precision; heads and losses get float32."""
        images = images.to(torch.bfloat16 if self.bfloat16 else torch.float32)
        # Channels last; stacking is several times faster than `contiguous` when there are only three.
        images = torch.stack(images.unbind(1), 3).permute(0, 3, 1, 2)
        with torch.autocast("cuda" if self.device.type == "cuda" else "cpu", torch.bfloat16, enabled=self.bfloat16):
            return backbone(images).float()

    def place(self, network: nn.Module) -> None:
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def describe(self) -> dict[str, Any]:
        on_gpu = self.device.type == "cuda"
        return {
            "device": torch.cuda.get_device_name() if on_gpu else f"{llvm.get_host_cpu_name()} CPU",
            "system": f"{platform.system()} {platform.machine()}",
            "torch": str(torch.__version__),
            "threads": torch.get_num_threads(),
            "precision": "bfloat16" if self.bfloat16 else "float32",
        }


def set_up(recipe: Recipe) -> Hardware:
    torch.set_num_threads(recipe.threads or ALL_THREADS)
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.backends.cudnn.allow_tf32 = recipe.precision == "auto"
        device, fast = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        _keep_freed_memory()
        # Emulated bfloat16 is slower than float32, so only the instructions themselves count.
        device, fast = "cpu", llvm.get_host_cpu_features().get("avx512bf16", False)
    return Hardware(torch.device(device), fast and recipe.precision == "auto")


def gpus() -> int:
    return torch.cuda.device_count()


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy to the device without waiting for its queue of work."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def _keep_freed_memory() -> None:
    """By default glibc returns each large activation to the system, and the next step faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)

"""A worker's CPU or GPU: taking it up, and telling its faults from those of a sentence."""

import os
import re
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from simp_core.cluster.workers import Allocation
from simp_core.errors import JobError
from simp_core.results import Result, Rewriter

_CUDA_FAULT = re.compile(r"CUDA (?:\w+ )?error|CUDA out of memory|CUBLAS_STATUS_|CUDNN_STATUS_|cuDNN error")
_OUT_OF_MEMORY = "CUDA out of memory"


class DeviceError(JobError):
    """CUDA failed. After most of its faults, only a new process can use the GPU again."""


def take_up_device(allocation: Allocation) -> None:
    """Makes this process use what Ray gave it, and nothing else."""
    if not allocation.gpus:
        # Ray leaves a node's GPUs visible to a worker that asked for none.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ["OMP_NUM_THREADS"] = str(allocation.threads)
    if allocation.gpus and not has_cuda():
        import torch

        cause = (
            f"the node's NVIDIA driver is missing or too old for CUDA {torch.version.cuda}"
            if torch.version.cuda
            else f"torch {torch.__version__} is built without it"
        )
        raise JobError(
            f"a worker on {socket.gethostname()} was given a GPU and finds no CUDA: {cause}; "
            "mend the node, or give --gpus 0"
        )
    _tune_torch()


def _tune_torch() -> None:
    """A worker that runs its model in 8 bits never imports torch, and saves its memory."""
    if (torch := sys.modules.get("torch")) and (threads := os.environ.get("OMP_NUM_THREADS")):
        torch.set_num_threads(int(threads))
        torch.set_flush_denormal(True)  # Sharp attention makes denormal numbers, which are slow on a CPU.


def has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


def is_cuda_fault(error: BaseException) -> bool:
    return isinstance(error, RuntimeError) and _CUDA_FAULT.search(str(error)) is not None


def restart() -> NoReturn:
    """Ends this worker's process. Ray starts another, and gives it the same task."""
    os._exit(1)


class OnDevice:
    """A rewriter whose CUDA faults are DeviceErrors, which stop an attempt without failing a sentence."""

    def __init__(self, make_rewriter: Callable[[], Rewriter]) -> None:
        try:
            self._rewriter = make_rewriter()
        except RuntimeError as error:
            if is_cuda_fault(error):
                raise _device_error(error) from error
            raise
        _tune_torch()

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        try:
            return self._rewriter.rewrite(sentences)
        except RuntimeError as error:
            # Lack of memory leaves the GPU sound, and the caller tries again with half of the sentences.
            can_be_halved = _OUT_OF_MEMORY in str(error) and len(sentences) > 1
            if is_cuda_fault(error) and not can_be_halved:
                raise _device_error(error) from error
            raise

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rewriter, name)


def _device_error(error: RuntimeError) -> DeviceError:
    return DeviceError(f"the GPU of {socket.gethostname()} failed: {str(error).splitlines()[0]}")

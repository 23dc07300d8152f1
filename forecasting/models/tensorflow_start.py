"""Imports TensorFlow quietly, before Keras can, and chooses the device for networks."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself on stderr whatever the log level, and XLA does not use it.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

tf.get_logger().setLevel("ERROR")
# Linux's, and that of WSL2.
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/dxg")


@dataclass(frozen=True)
class Device:
    # TensorFlow's name for it.
    name: str
    # For a run's record: what it is, and for a CPU why it is no GPU.
    description: str
    is_gpu: bool = False

    def batch_size(self, example_count: int) -> int:
        """A GPU takes a larger batch in the same time, if enough examples leave it enough steps."""
        if example_count <= 10_000:
            return 64
        return 512 if self.is_gpu and example_count > 40_000 else 256


@cache
def network_device() -> Device:
    gpus = tf.config.list_physical_devices("GPU")
    for gpu in gpus:
        # Otherwise the first job takes all of the card's memory. It is too late once a program
        # that imports us has used the card.
        with suppress(RuntimeError):
            tf.config.experimental.set_memory_growth(gpu, True)
    details = tf.config.experimental.get_device_details(gpus[0]) if gpus else {}
    names = [gpu.name for gpu in tf.config.list_logical_devices("GPU")]
    return choose_device(names, details.get("device_name", "NVIDIA"))


def _multiply() -> None:
    tf.matmul(tf.ones((8, 8)), tf.ones((8, 8))).numpy()


def choose_device(gpus: Sequence[str], model: str, trial: Callable[[], None] = _multiply) -> Device:
    """The first GPU on which a small computation works, or else the CPU."""
    reason = _why_no_gpu()
    for name in gpus:
        try:
            with tf.device(name):
                trial()
        except (tf.errors.OpError, RuntimeError) as error:
            reason = f"the GPU failed a trial: {' '.join(str(error).split())[:160]}"
        else:
            return Device(name, f"GPU ({model})", is_gpu=True)
    return Device("/device:CPU:0", f"CPU ({reason})")


def _why_no_gpu() -> str:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU"
    if not tf.test.is_built_with_cuda():
        return "this build of TensorFlow has no GPU support"
    if not any(Path(name).exists() for name in _DRIVER_FILES):
        return "no NVIDIA driver was found"
    return "the CUDA libraries did not load; install gridlens[gpu]"

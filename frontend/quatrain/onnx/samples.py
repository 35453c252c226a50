"""The samples that set a network's scales."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quatrain.errors import InputError
from quatrain.files import file_error
from quatrain.onnx.layers import Floats, Layer, Network, Shape
from quatrain.overwrites import note_read
from quatrain.paths import PathLike

_VALUES_AT_ONCE = 1 << 22
_MADE_UP = 128


@dataclass(frozen=True)
class Observed:
    peaks: dict[Layer, float]
    """The greatest magnitude that each layer gave."""
    has_negative_input: bool


def read(given: PathLike | ArrayLike, shape: tuple[int | None, ...], whole: bool) -> NDArray[Any]:
    """Samples of `shape`, in which None is any size. Axes of one element may be missing or extra.

    With `whole` they must be integers.
    """
    if isinstance(given, str | os.PathLike):
        name = os.fspath(given)
        note_read(name)
        try:
            samples: NDArray[Any] = np.lib.format.open_memmap(name, mode="r")
        except OSError as error:
            raise file_error("read", name, error) from None
        except Exception:
            # NumPy reports a damaged header by whatever its parsers raise.
            raise InputError(f"{name} is not a `.npy` of numbers, or is damaged or cut short") from None
    else:
        name, samples = "`calibrate`", np.asarray(given)
    if samples.dtype.kind not in "biuf":
        raise InputError(f"{name} holds `{samples.dtype.name}`, not numbers")
    if not samples.size:
        raise InputError(f"{name} holds no samples")
    found, wanted = samples.shape[1:], list(shape)
    if len(found) != len(wanted):
        found, wanted = tuple(side for side in found if side != 1), [side for side in wanted if side != 1]
    fits = len(found) == len(wanted) and all(want in (None, side) for want, side in zip(wanted, found, strict=True))
    if not samples.ndim or not fits:
        sides = ", ".join(str(side or "any") for side in shape)
        raise InputError(f"the model needs samples in the shape (N, {sides}), and {name} has {samples.shape}")
    if not np.isfinite(samples).all():
        raise InputError(f"{name} holds a value that is not finite")
    if whole and samples.dtype.kind == "f" and (samples % 1).any():
        raise InputError(f"the model takes integers, and {name} holds a fraction")
    open_sides = iter(side for want, side in zip(wanted, found, strict=True) if want is None)
    return samples.reshape(len(samples), *(side or next(open_sides) for side in shape))


def made_up(shape: Shape, whole: bool) -> Floats:
    """Noise from fine to coarse, and from soft to black and white: half of it from 0 to 1, and half from -1 to 1."""
    random = np.random.default_rng(0)
    samples = random.standard_normal((min(_MADE_UP, max(_VALUES_AT_ONCE // math.prod(shape), 4)), *shape))
    for index, sample in enumerate(samples):
        for axis in list(range(len(shape))) * (0, 1, 4, 12)[index // 2 % 4]:
            sample += (np.roll(sample, 1, axis) + np.roll(sample, -1, axis)) / 2
        sample *= random.uniform(0.5, 2) / np.sqrt(np.mean(sample**2))
        np.clip(sample, -(index % 2), 1, out=sample)
    return samples.round() if whole else samples


def batches(network: Network, samples: NDArray[Any]) -> Iterator[Floats]:
    count = max(_VALUES_AT_ONCE // sum(math.prod(layer.shape) for layer in network.layers), 1)
    for start in range(0, len(samples), count):
        yield network.layers[0].held_samples(samples[start : start + count])


def observe(network: Network, samples: NDArray[Any]) -> Observed:
    peaks = dict.fromkeys(network.layers, 0.0)
    for batch in batches(network, samples):
        for layer, values in network.evaluate(batch, {}).items():
            peak = float(np.abs(values).max())
            if not peak <= float(np.finfo(np.float32).max):
                raise InputError(f"the samples overflow floating point at {', '.join(layer.nodes) or 'the input'}")
            peaks[layer] = max(peaks[layer], peak)
    return Observed(peaks, bool(samples.min() < 0))

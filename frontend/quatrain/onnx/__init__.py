"""`quatrain import`: an ONNX model as a Quatrain program. NumPy and `onnx` are loaded by the first call."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quatrain.errors import RunFailed, UsageError
from quatrain.overwrites import guarding
from quatrain.paths import PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from quatrain.onnx.agreement import Trial
    from quatrain.onnx.layers import Network
    from quatrain.onnx.reader import Model

FEWEST_BITS, DEFAULT_BITS, MOST_BITS = 2, 8, 16
_LEAST_AGREEMENT = 0.95
_MOST_MEASURED = 1000


@dataclass(frozen=True, slots=True)
class Imported:
    """What `import_model` wrote, and how closely it follows the model, as ONNX defines it."""

    program: Path
    server_inputs: Path
    input_type: str
    """Of each of the input's elements."""
    samples: int
    agreeing: int
    """The samples to which the program gives the model's label."""
    score_error: float
    """The greatest error in a score, as a share of the greatest score."""
    warnings: tuple[str, ...]

    @property
    def agreement(self) -> float:
        return self.agreeing / self.samples

    def to_json(self) -> dict[str, object]:
        paths = {"program": str(self.program), "server_inputs": str(self.server_inputs)}
        return {**asdict(self), **paths, "agreement": self.agreement}


def import_model(
    model: PathLike,
    folder: PathLike,
    *,
    calibrate: PathLike | ArrayLike | None = None,
    bits: int = DEFAULT_BITS,
    scores: bool = False,
    force: bool = False,
) -> Imported:
    """Quantises an ONNX model, and writes `model.quat`, `server.json` and `weights/` into `folder`.

    `calibrate` is an array of typical inputs along its first axis, or a `.npy` file of one. With `scores`, the client
    gets the scores as well as the label. Raises `InputError` for a model or samples refused, and `RunFailed` if under
    95% of the labels agree with the model's; then nothing is written. `force` takes such a program all the same, and
    replaces a `model.quat` that has been edited.
    """
    from quatrain.onnx import samples as sampling
    from quatrain.onnx.quantise import WIDEST_SUM
    from quatrain.onnx.reader import Model
    from quatrain.onnx.writer import write

    if not FEWEST_BITS <= bits <= MOST_BITS:
        raise UsageError(f"`bits` must be from {FEWEST_BITS} to {MOST_BITS}")
    with guarding([], [], force):
        source = Model(Path(model))
        given = None if calibrate is None else sampling.read(calibrate, source.sample_shape, source.takes_integers)
        unfolded = source.network(source.fixed_sample_shape() if given is None else given.shape[1:])
        samples = sampling.made_up(unfolded.sample_shape, source.takes_integers) if given is None else given
        trial = _best_trial(source, unfolded, samples, bits, by_feature=given is not None)
        agreeing, count = int(trial.agrees.sum()), len(trial.samples)

        warnings = []
        if given is None:
            warnings.append(
                "the scales are guessed, for inputs from -1 to 1; `--calibrate` sets them from real samples"
            )
        if agreeing < _LEAST_AGREEMENT * count:
            blame = trial.blame(unfolded, source.reference())
            warnings.append(f"only {agreeing:,} of {count:,} labels agree with the model's: {blame}")
            if not force:
                raise RunFailed("; ".join([*reversed(warnings), "`--force` writes the program all the same"]))
        if trial.program.widest_sum >= WIDEST_SUM:
            warnings.append(
                "a layer's sums are too wide for `gazelle` to encrypt, so it will be slow; try fewer `--bits`"
            )
        if unfolded.scores == 1 and not scores and given is not None and trial.labels.min() == trial.labels.max():
            warnings.append("the label says if the model's one score is above 0, and never varies; `--scores` gives it")
        files = write(Path(folder), trial.network, trial.program, scores)
    return Imported(*files, trial.program.input_type, count, agreeing, trial.score_error, tuple(warnings))


def _best_trial(source: Model, unfolded: Network, samples: NDArray[Any], bits: int, by_feature: bool) -> Trial:
    """With one scale for the input, unless one for each feature halves the error. That one shows more of the data."""
    from quatrain.onnx import features
    from quatrain.onnx.agreement import Trial
    from quatrain.onnx.balancing import balance
    from quatrain.onnx.folding import fold
    from quatrain.onnx.quantise import quantise
    from quatrain.onnx.samples import observe

    quantised = []
    for scaling in [None, *(features.candidates(samples) if by_feature else ())]:
        network = source.network(unfolded.sample_shape)
        if scaling:
            features.normalise(network, scaling)
        fold(network)
        balance(network)
        quantised.append((network, quantise(network, observe(network, samples), bits)))
    measured = samples[:: math.ceil(len(samples) / _MOST_MEASURED)]
    expected = source.reference().scores(unfolded, measured)
    uniform, *others = (Trial.run(*each, measured, expected) for each in quantised)
    return min([uniform, *others], key=lambda trial: trial.mean_error / (2 if trial is uniform else 1))

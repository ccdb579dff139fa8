"""What is settled before training starts: the network, its start, and the data's parts."""

from dataclasses import dataclass, fields, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from digitnet.data.dataset import Dataset
from digitnet.data.loading import load_dataset
from digitnet.errors import DigitnetError, UsageError
from digitnet.files.limits import memory_limit
from digitnet.imaging.framing import Framing, measure_framing
from digitnet.imaging.normalize import Normalization
from digitnet.imaging.preprocessing import Preprocessing
from digitnet.model import Model
from digitnet.model_file import load_model
from digitnet.network.layers import Network
from digitnet.settings import MOST_WEIGHTS, TEST_DATA, Settings

Source = Dataset | str | PathLike[str]

_FRAMED_EXAMPLES = 150


@dataclass(frozen=True)
class Plan:
    settings: Settings
    network: Network
    preprocessing: Preprocessing
    init: Model | None

    @property
    def framing(self) -> Framing | None:
        """For pictures that are to be trained on."""
        return self.init.framing if self.init else None


def make_plan(init: Model | str | PathLike[str] | None, **options: Any) -> Plan:
    """`options` are fields of `Settings`; those that are None take their defaults."""
    if unknown := options.keys() - {field.name for field in fields(Settings)}:
        raise TypeError(f"train() has no option {min(unknown)!r}")
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"lambda_", "hidden"}:
        given[name] = (given[name],) if isinstance(given[name], Real | str) else tuple(given[name])
    settings = Settings(**given)
    if init is not None:
        init = init if isinstance(init, Model) else load_model(init)
        return Plan(_inherit(settings, given, init), init.network, init.preprocessing, init)

    network = Network((settings.size**2, *settings.hidden, 10), settings.activation)
    if network.weight_count > MOST_WEIGHTS:
        raise UsageError(
            f"a {network} network has {network.weight_count:,} weights, and the limit is "
            f"{MOST_WEIGHTS:,}; lower --hidden or --size"
        )
    normalization = Normalization() if settings.normalize else None
    return Plan(settings, network, Preprocessing(settings.size, normalization), None)


def _inherit(settings: Settings, given: dict[str, Any], init: Model) -> Settings:
    inherited: dict[str, Any] = {
        "hidden": init.network.layer_sizes[1:-1],
        "activation": init.network.activation,
        "size": init.preprocessing.size,
        "normalize": init.preprocessing.normalization is not None,
    }
    for name, value in inherited.items():
        if given.get(name, value) != value:
            option = "no-normalize" if name == "normalize" and value else name
            raise UsageError(
                f"--{option} differs from the --init model, a {init.describe()}; leave it out"
            )
    return replace(settings, **inherited)


def divide(
    data: Dataset, test: Source | None, plan: Plan, by_default: bool
) -> tuple[Dataset, Dataset | None]:
    """What is trained on, and what is only scored: `by_default`, the built-in test data."""
    settings = plan.settings
    if settings.holdout:
        if test is not None:
            raise UsageError("--test and --holdout both name the data to score; give one of them")
        if len(data) < 2:
            raise UsageError(f"--holdout needs two examples or more, and {data.name} has one")
        rest, held = data.split(settings.holdout, settings.seed)
        held = replace(held, name=f"a held-out {100 * settings.holdout:.3g}% of {_base(data)}")
        return replace(rest, validation=data.validation), held
    test = TEST_DATA if test is None and by_default else test
    other = data if test is None else loaded(test, framing_after(plan, data))
    if other.test:
        return data, replace(other.test, name=f"the test part of {_base(other)}")
    return data, None if test is None else other


def check_memory(plan: Plan, examples: int) -> None:
    inputs, first, *_ = plan.network.layer_sizes
    m = examples * (1 + plan.settings.augment)
    per_example = (inputs + 3 * first + 11) * np.dtype(plan.settings.dtype).itemsize
    needed = m * per_example + (12 + m / 1250) * 8 * plan.network.weight_count
    if needed > 0.9 * memory_limit():
        raise DigitnetError(
            f"a {plan.network} network on {m:,} examples needs {needed / 1e9:,.1f} GB, more than "
            "the memory at hand; lower --augment, --hidden or --size"
        )


def framing_after(plan: Plan, data: Dataset) -> Framing:
    """The framing that the trained model will expect of pictures."""
    if data.paths and plan.framing:
        return plan.framing
    sample = data.images[:: max(1, len(data) // _FRAMED_EXAMPLES)]
    return measure_framing(data.scale.apply(sample, np.float32))


def loaded(source: Source, framing: Framing | None) -> Dataset:
    return source if isinstance(source, Dataset) else load_dataset(source, framing=framing)


def _base(data: Dataset) -> str:
    return Path(data.name).name

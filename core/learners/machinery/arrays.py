"""A learner's state as plain arrays, found by name in the tuples that hold them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.errors import GridlabError

Arrays: TypeAlias = dict[str, NDArray[Any]]


def _parts(record: Any, name: str) -> Iterator[tuple[str, Any]]:
    yield name, record
    for field in getattr(record, "_fields", ()):
        yield from _parts(getattr(record, field), f"{name}.{field}")


def arrays_of(record: Any, name: str) -> Arrays:
    """Not copies. Their names are such as `memory.model.counts`."""
    return {path: part for path, part in _parts(record, name) if isinstance(part, np.ndarray)}


def with_arrays(record: Any, name: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """`record`, with its settings as they are and `arrays` in place of its own."""
    if hasattr(record, "_fields"):
        fields = record._asdict().items()
        return record._make(with_arrays(part, f"{name}.{field}", arrays) for field, part in fields)
    return arrays.get(name, record)


def checked_copies(given: Mapping[str, Any], like: Arrays, may_grow: tuple[str, ...]) -> Arrays:
    """Copies of `given`, if they are of the kind of `like`. Some differ in their first length."""
    for name in sorted(given.keys() ^ like.keys()):
        raise damaged(f"{name:.60} is {'missing' if name in like else 'unknown'}")
    for name, model in like.items():
        array, skip = np.asarray(given[name]), int(name.endswith(may_grow))
        fits = array.ndim == model.ndim and array.shape[skip:] == model.shape[skip:]
        if not fits or not np.can_cast(array.dtype, model.dtype, "equiv"):
            raise damaged(f"{name} has the wrong size or type")
    return {name: np.array(given[name], model.dtype, order="C") for name, model in like.items()}


def check_sound(record: Any, name: str, action_counts: NDArray[Any]) -> None:
    """Kernels check no bounds, so a tuple that holds indices vouches for them in `is_sound`."""
    for path, part in reversed(list(_parts(record, name))):
        if hasattr(part, "is_sound") and not part.is_sound(action_counts):
            raise damaged(f"{path} refers to what does not exist")


def within(values: Any, low: Any, high: Any) -> bool:
    """Whether all are from `low` up to, and short of, `high`."""
    return bool(np.all((low <= values) & (values < high)))


def are_actions(s: Any, a: Any, action_counts: NDArray[Any]) -> bool:
    return within(s, 0, len(action_counts)) and within(a, 0, action_counts[s])


def damaged(fault: str) -> GridlabError:
    return GridlabError(
        f"The saved run is damaged, or is for another world or method: {fault}. Start a new run."
    )

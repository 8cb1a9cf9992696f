"""From typed and nested values to columns of text, with one spelling of an id whatever its type."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

OBJECT = "{recaudit: nested}"  # stands for a value that has no text
Steps = tuple[str, ...]  # the keys that lead to a nested field
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
_BINARY = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary, pa.types.is_binary_view)


def leaves(name: str, array: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """Each field of a struct as a column. An array of structs gives one array for each field."""
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if isinstance(array.type, pa.MapType):
        array = array.cast(pa.list_(pa.struct([array.type.key_field, array.type.item_field])))
    if pa.types.is_struct(array.type):
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from leaves(f"{name}.{field.name}", child)
    elif isinstance(array.type, _LISTS):
        for inner, values in leaves(name, array.flatten()):
            yield inner, lists_of(values, lengths_of(array))
    else:
        yield name, array


def lengths_of(lists: pa.Array) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def lists_of(values: Any, lengths: np.ndarray) -> pa.Array:
    return pa.LargeListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]), values)


def as_cells(leaf: pa.Array) -> pa.Array:
    """Whole numbers and times stay as they are, since it is far quicker to spell only the distinct ones."""
    is_array = pa.types.is_list(leaf.type) or pa.types.is_large_list(leaf.type)
    is_kept = is_whole(leaf.type.value_type if is_array else leaf.type) or pa.types.is_timestamp(leaf.type)
    return leaf if is_kept else as_text(leaf)


def is_whole(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) and kind != pa.uint64()


def as_text(leaf: pa.Array) -> pa.Array:
    if isinstance(leaf.type, _LISTS):
        return lists_of(_flat_text(leaf.flatten()), lengths_of(leaf))
    return _flat_text(leaf)


def first_cells(leaf: pa.Array) -> list[str]:
    """For a sample."""
    text = as_text(leaf)
    return [cell or "" for cell in (text.flatten()[:3000] if isinstance(text.type, _LISTS) else text).to_pylist()]


def _flat_text(array: pa.Array) -> pa.Array:
    if array.type in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return array.cast(pa.large_string())
    if pa.types.is_dictionary(array.type) and array.type.value_type in (pa.string(), pa.large_string()):
        return array
    if pa.types.is_boolean(array.type):
        return pa.DictionaryArray.from_arrays(array.cast(pa.int8()), pa.array(["false", "true"]), safe=False)
    try:
        coded = array.cast(pa.float32()) if array.type == pa.float16() else array
        coded = coded.dictionary_encode()
        return pa.DictionaryArray.from_arrays(coded.indices.cast(pa.int32()), _spelt(coded.dictionary))
    except pa.ArrowException:
        return pa.repeat(OBJECT, len(array))


def _spelt(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        return _floats(values)
    if any(is_kind(values.type) for is_kind in _BINARY):
        return pa.array(map(_bytes, values.to_pylist()), pa.large_string(), size=len(values))
    text = values.cast(pa.large_string())
    return pc.replace_substring_regex(text, r"\.0+$|E-\d+$", "") if _is_whole_decimal(values) else text


def _is_whole_decimal(values: pa.Array) -> bool:
    return pa.types.is_decimal(values.type) and bool(pc.all(pc.equal(pc.trunc(values), values)).as_py())


def _floats(values: pa.Array) -> pa.Array:
    """One missing value makes whole numbers floats. Those past the type's precision are spelt as rounded."""
    numbers = values.to_numpy(zero_copy_only=False)
    is_exact = np.abs(numbers) < 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
    are_whole, is_rounded = is_exact & (numbers == np.floor(numbers)), np.isfinite(numbers) & ~is_exact
    whole = pa.array(np.where(are_whole, numbers, 0).astype(np.int64)).cast(pa.large_string())
    text = pc.if_else(are_whole, whole, pa.array(numbers, from_pandas=True).cast(pa.large_string()))
    rounded = pa.array([f"{number:.16e}" for number in numbers[is_rounded].tolist()], pa.large_string())
    return pc.replace_with_mask(text, is_rounded, rounded)


def _bytes(value: bytes | None) -> str | None:
    if value is None:
        return None
    text = value.decode(errors="replace")
    if "\ufffd" not in text and text.isprintable():
        return text
    return str(UUID(bytes=value)) if len(value) == 16 else value.hex()


def fields_of(values: Iterable[Any]) -> list[Steps]:
    """The fields that these Python values have between them."""
    found = dict.fromkeys(steps for value in values for steps in _steps(value))
    parents = {steps[:depth] for steps in found for depth in range(len(steps))}
    return [steps for steps in found if steps not in parents] or [()]


def _steps(value: Any) -> Iterator[Steps]:
    if isinstance(value, Mapping) and value:
        yield from ((key, *steps) for key, inner in value.items() for steps in _steps(inner))
    elif isinstance(value, list | tuple | np.ndarray) and len(value):
        yield from (steps for inner in value[:20] for steps in _steps(inner))
    else:
        yield ()


def field_of(values: Any, steps: Steps) -> pa.Array:
    """One field of each Python value. Where their types differ, each is taken as it prints."""
    values = [_follow(value, steps) for value in values] if steps else values
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        array = pa.array([_printed(value) for value in values], pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _follow(value: Any, steps: Steps) -> Any:
    if not steps:
        return value
    if isinstance(value, Mapping):
        return _follow(value.get(steps[0]), steps[1:])
    return [_follow(inner, steps) for inner in value] if isinstance(value, list | tuple | np.ndarray) else None


def _printed(value: Any) -> str | None:
    if isinstance(value, Mapping):
        return OBJECT
    if pd.api.types.is_list_like(value):
        return str([OBJECT if pd.api.types.is_list_like(inner) else _printed(inner) or "" for inner in value])
    return None if pd.isna(value) else str(value)

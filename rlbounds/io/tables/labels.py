"""Columns of ids, which are numbers or words."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics.arrays import Ints
from ...numerics.files import FORMULA_START
from .columns import Column, coded

_NUMBER = re.compile(r"-?[0-9]{1,40}(?:[.,][0-9]{1,40})?(?:[eE][+-][0-9]{2})?")
_ZERO_PADDED = re.compile(r"-?0[0-9]")
_THOUSANDS = r"^-?[1-9][0-9]{0,2}[.,]000$"
_PROTECTED = f"^'('*{FORMULA_START})"


def read_labels(*columns: Column) -> tuple[Sequence[Any], list[Ints]]:
    """The labels that the columns share, and for each column the positions of its cells among them.

    Words keep the order of their first appearance. Numbers are sorted among the places that numbers take.
    """
    codes = [coded(column) for column in columns]
    own_texts = [column.dictionary.cast(pa.string()) for column in codes]
    shared = pa.concat_arrays(own_texts).dictionary_encode()
    labels, position = distinct_labels(pc.replace_substring_regex(shared.dictionary, _PROTECTED, r"\1"))
    if len(labels) < len(shared.dictionary):
        for texts in own_texts:
            _refuse_thousands(texts)
    own_positions = np.split(position[shared.indices.to_numpy()], np.cumsum(list(map(len, own_texts)))[:-1])
    return labels, [own[column.indices.to_numpy()] for own, column in zip(own_positions, codes, strict=True)]


def _refuse_thousands(texts: Any) -> None:
    """A column that holds both 1 and 1,000 is unlikely to mean one label by them."""
    grouped = texts.filter(pc.match_substring_regex(texts, _THOUSANDS))
    twins = grouped.filter(pc.is_in(pc.utf8_slice_codeunits(grouped, 0, -4), value_set=texts))
    if len(twins):
        word = twins[0].as_py()
        raise ValueError(
            f"the labels {word[:-4]!r} and {word!r} may be one number or two; "
            f"write {word[:-4]} or {word[:-4]}000 for the second"
        )


def distinct_labels(texts: Any) -> tuple[Sequence[Any], Ints]:
    """The ordered labels that an Arrow array of texts stands for, and where each text went."""
    labels: list[Any]
    if pc.all(pc.match_substring_regex(texts, r"^(0|-?[1-9][0-9]{0,17})(\.0)?$")).as_py():
        whole = pc.cast(pc.replace_substring(texts, ".0", ""), pa.int64()).to_numpy()
        distinct, position = np.unique(whole, return_inverse=True)
        labels = distinct.tolist()
    else:
        words = _first_spellings(texts.to_pylist())
        value = {word: Decimal(word.replace(",", ".")) for word in words if _NUMBER.fullmatch(word)}
        number = _numbers(value)
        given = [number.get(word, word) for word in words]
        rank = {number.get(word, word): value[word] for word in value if number or "," not in word}
        ascending = iter(sorted(rank, key=rank.__getitem__))
        labels = [next(ascending) if label in rank else label for label in dict.fromkeys(given)]
        place = {label: index for index, label in enumerate(labels)}
        position = np.array([place[label] for label in given])
    numbered = range(len(labels))
    return numbered if labels == list(numbered) else tuple(labels), position


def _first_spellings(texts: list[str]) -> list[str]:
    """Texts that nobody can tell apart are one: é in one character or two, a space that breaks or not."""
    spelling: dict[str, str] = {}
    return [spelling.setdefault(normalize("NFC", text).replace("\u00a0", " "), text) for text in texts]


def _numbers(value: dict[str, Decimal]) -> dict[str, int | float]:
    """The number for each text. None of them if their spelling matters, as with 007, or 1.1 beside 1.10."""
    if any(map(_ZERO_PADDED.match, value)):
        return {}
    if all(x == int(x) for x in value.values()):
        return {word: int(x) for word, x in value.items()}
    number = {word: int(x) if word.lstrip("-").isdigit() else float(x) for word, x in value.items()}
    return number if all(str(x) == word for word, x in number.items()) else {}

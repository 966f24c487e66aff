"""tests/compiler/gltf/test_tables.py holds the scanner to msgspec. Here it is given what no parser has seen."""

import numpy as np
import pytest

from rigc.native.compiler import record_scanner as scanner

NAMES = np.array(['n"', 'in"', 'any"', 'on"', 'word"', 'yes"'], "S16").view(np.uint8).reshape(-1, 16)
RULES = [
    (scanner.INTEGER, 0, 99, True, 0),
    (scanner.OBJECT, 3, 5, False, 0),
    (scanner.ANYTHING, 0, 0, False, 0),
    (scanner.BOOLEAN, 0, 0, False, 0),
    (scanner.WORD, 5, 6, False, 7),
]
TEXT = rb'[{"n":12,"in":{"on":true,"word":"yes"},"any":["\"",{}]}, {"x":"\\","n":100}][ ]'


def scanned(text, padding=16, rules=RULES, capacity=2):
    padded = np.frombuffer(text + bytes(padding), np.uint8).copy()  # Its own block, whose end a sanitiser guards.
    return scanner.scan_records(capacity=capacity, arrays=2, text=padded, rules=np.array(rules), top=3, names=NAMES)


def test_a_plain_record_is_read_and_another_is_marked():
    columns, spans, plain, offsets, whole = scanned(TEXT)
    assert (whole, offsets.tolist(), plain.tolist()) == (True, [0, 2, 2], [True, False])
    assert (columns[:, 0].tolist(), TEXT[spans[0, 1] : spans[1, 1]]) == ([12, 1, 1, 1, 0], rb'{"x":"\\","n":100}')


def test_text_that_is_cut_anywhere_is_refused():
    assert not any(scanned(TEXT[:end])[-1] for end in range(len(TEXT)))


def test_spans_stay_inside_any_text():
    random, letters = np.random.default_rng(0), np.frombuffer(b'{}[]",:\\ 1\0', np.uint8)
    for _ in range(2_000):
        text = np.frombuffer(TEXT, np.uint8).copy()
        text[random.integers(len(text), size=2)] = random.choice(letters, 2)
        _, spans, _, offsets, whole = scanned(text.tobytes())
        assert not whole or all(0 < start < end < len(text) for start, end in spans.T[: offsets[-1]])


@pytest.mark.parametrize(
    "change",
    [
        {"padding": 15},
        {"capacity": 1},
        {"rules": [RULES[0], (scanner.OBJECT, 1, 2, False, 0), *RULES[2:]]},
        {"rules": [*RULES[:4], (scanner.WORD, 5, 7, False, 0)]},
    ],
)
def test_arguments_that_would_lead_out_of_bounds_are_refused(change):
    assert not scanned(TEXT, **change)[-1]

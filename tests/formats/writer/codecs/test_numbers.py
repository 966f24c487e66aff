import numpy as np
import pytest

from rigc.formats.writer.codecs.numbers import Numbers, step_codes, steps_of
from rigc.native.kernels import KernelError
from support.plain_codecs import step, streams_of


def test_each_call_lists_what_the_documentation_reads():
    numbers = Numbers()
    numbers.put(0, [7, 2**43 - 1])
    numbers.signed(2, np.array([0, -1, 1, -2]))
    numbers.running(3, np.array([[5, 4], [1, 3]], np.uint32))
    numbers.floats(31, np.array([1.0, -0.0]))
    numbers.put(np.array([0, 2]), np.array([[10, 20], [30, 40]]).T)
    streams = streams_of(numbers.encoded(3).payload)
    assert streams[:4] == [[7, 2**43 - 1, 10, 20], [], [0, 1, 2, 3, 30, 40], [10, 1, 2, 4]]
    assert streams[4:] == [[]] * 27 + [[0x3F800000, 0x80000000]]


def test_no_numbers_make_a_payload_too():
    assert streams_of(Numbers().encoded(3).payload) == [[]] * 32


@pytest.mark.parametrize("value", [-1, 2**43])
def test_a_number_that_the_layers_cannot_hold_is_not_written(value):
    numbers = Numbers()
    numbers.put(1, [value])
    with pytest.raises(KernelError):
        numbers.encoded(3)


@pytest.mark.parametrize("seed", range(6))
def test_mixed_streams_come_back(seed):
    random, numbers = np.random.default_rng(seed), Numbers()
    streams = random.choice(32, 9_000, p=random.dirichlet(np.full(32, 0.3)))
    means = np.exp(random.uniform(-5, 7, 32))
    values = random.geometric(1 / (1 + means[streams])) - 1
    values[::401] = 2 ** random.integers(0, 44, len(values[::401])) - 1
    numbers.put(streams, values)
    assert streams_of(numbers.encoded(3).payload) == [values[streams == each].tolist() for each in range(32)]


@pytest.mark.parametrize("count", [15_001, 90_001])
@pytest.mark.parametrize("mean", [0.02, 0.3, 1, 4, 40, 3e3, 2e9])
def test_numbers_take_little_more_than_their_entropy(mean, count):
    numbers = Numbers()
    numbers.put(5, np.random.default_rng(0).geometric(1 / (1 + mean), count) - 1)
    entropy = (1 + mean) * np.log2(1 + mean) - mean * np.log2(mean)
    assert 0.95 * entropy < 8 * len(numbers.encoded(3).payload) / count < 1.1 * entropy + 0.1


def test_a_step_code_names_the_largest_step_that_is_no_larger():
    wanted = np.exp(np.random.default_rng(0).uniform(-40, 40, 200)).astype(np.float32)
    codes = step_codes(wanted)
    assert all(step(code) <= each < step(code + 1) for code, each in zip(codes.tolist(), wanted.tolist(), strict=True))
    assert steps_of(codes).tolist() == [step(code) for code in codes.tolist()]
    assert step_codes(np.array([0, 1e-50, 1e-30, 1])).tolist() == [0, 0, 0, 248]

"""The loader lets through only what fits a declaration. A Python function stands in for the C, and sees the same."""

import ctypes
import pickle

import numpy as np
import pytest

from rigc.native.kernels import Kernel, KernelError, Struct, address_of

TREE = Struct("Tree", "i32 parents[nodes] in -1..nodes", "size nodes")


def kernel(*parameters, does=None, returns="void"):
    def never(*arguments):
        pytest.fail("the kernel was called")

    made = Kernel("trial", *parameters, returns=returns)
    made.unchecked = does or never
    return made


def at(address, dtype, count):
    """The memory that C would read and write."""
    return np.frombuffer((ctypes.c_char * (count * np.dtype(dtype).itemsize)).from_address(address), dtype)


def seen_as(kind, dtype, values):
    def read(address, count):
        assert address % np.dtype(dtype).itemsize == 0
        return at(address, dtype, count).tolist()

    return kernel(f"{kind} values[count]", "size count", does=read, returns="size")(values=values)


def test_sizes_come_from_the_arrays_and_outputs_from_the_sizes():
    def scale(scaled, points, count, factor):
        at(scaled, "f8", count * 3)[:] = at(points, "f4", count * 3) * factor
        return count

    declared = ("out f64 scaled[count, 3]", "f32 points[count, 3]", "size count", "f64 factor")
    scaled, count = kernel(*declared, does=scale, returns="size")(points=np.ones((2, 3), "f4"), factor=1.5)
    assert (scaled.dtype, scaled.tolist(), count) == (np.float64, [[1.5] * 3] * 2, 2)


def test_a_size_that_no_input_has_is_given_by_name():
    made = kernel("out i64 starts[runs + 1]", "size runs", does=lambda starts, runs: None)
    assert made(runs=4).shape == (5,)
    with pytest.raises(KernelError, match="runs is negative"):
        made(runs=-1)


@pytest.mark.parametrize(
    ("values", "kind", "dtype"),
    [
        pytest.param(np.array([1, 9, 2, 9, 3], "f4")[::2], "f32", "f4", id="gaps"),
        pytest.param(np.array([3, 2, 1], "f4")[::-1], "f32", "f4", id="backwards"),
        pytest.param(np.array([1, 2, 3], ">f4"), "f32", "f4", id="big-endian"),
        pytest.param(np.frombuffer(b"\0" + np.array([1, 2, 3], "f4").tobytes(), "f4", offset=1), "f32", "f4", id="odd"),
        pytest.param(np.frombuffer(bytes([1, 2, 3]), "u1"), "u8", "u1", id="read-only"),
        pytest.param(np.array([1, 2, 3], "f4").view(np.memmap), "f32", "f4", id="a subclass"),
        pytest.param(np.array([1, 2, 3], np.dtype("f4", metadata={"a": 1})), "f32", "f4", id="an equal type"),
        pytest.param(np.array([1, 2, 3], "f4"), "f64", "f8", id="wider"),
        pytest.param(np.array([1, 2, 3], "i8"), "u16", "u2", id="narrower, and the values fit"),
    ],
)
def test_an_input_reaches_the_kernel_packed_aligned_and_in_its_type(values, kind, dtype):
    assert seen_as(kind, dtype, values) == [1, 2, 3]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (np.array([0.1]), "f32"),
        (np.array([1.0]), "i64"),
        (np.array([65536]), "u16"),
        (np.array([-1]), "u32"),
        (np.array([2**63], "u8"), "i64"),
        (np.array(["1"]), "u8"),
    ],
)
def test_a_conversion_that_loses_is_refused(values, kind):
    with pytest.raises(KernelError, match="values must be"):
        kernel(f"{kind} values[count]", "size count")(values=values)


@pytest.mark.parametrize(
    "wrong",
    [
        {"points": np.zeros((4, 2), "f4")},
        {"points": np.zeros((5, 3), "f4")},
        {"points": np.zeros(12, "f4")},
        {"points": [[0.0] * 3] * 4},
        {"points": None},
        {"edges": np.zeros(4, "f4")},
        {"edges": np.zeros(0, "f4"), "points": np.zeros((0, 3), "f4")},
        {"count": 5},
    ],
)
def test_shapes_must_agree(wrong):
    declared = ("f32 points[count, 3]", "f32 edges[count + 1]", "size count")
    right = {"points": np.zeros((4, 3), "f4"), "edges": np.zeros(5, "f4")}
    assert kernel(*declared, does=lambda points, edges, count: count, returns="size")(**right) == 4
    with pytest.raises(KernelError, match=r"trial: .*(points|edges)"):
        kernel(*declared)(**right | wrong)


@pytest.mark.parametrize(("kind", "dtype"), [("u8", "u1"), ("u16", "u2"), ("u32", "u4"), ("i32", "i4"), ("i64", "i8")])
@pytest.mark.parametrize("place", [0, 31, 32, 66])
def test_one_index_out_of_range_is_found_wherever_it_is(kind, dtype, place):
    declared = (f"{kind} picks[count] in 1..rows", "size count", "size rows")
    picks = np.arange(67).astype(dtype) % 9 + 1
    assert kernel(*declared, does=lambda picks, count, rows: rows, returns="size")(picks=picks, rows=10) == 10
    for outside in {0, 10, np.iinfo(dtype).min, np.iinfo(dtype).max}:
        picks[place] = outside
        with pytest.raises(KernelError, match="picks must be from 1 to below 10"):
            kernel(*declared)(picks=picks, rows=10)


def test_a_count_of_lanes_may_reach_the_number_of_influences():
    counted = kernel("u8 lanes[count] in 0..INFLUENCES + 1", "size count", does=lambda _, count: count, returns="size")
    assert counted(lanes=np.array([0, 4], "u1")) == 2
    with pytest.raises(KernelError, match="from 0 to below 5"):
        counted(lanes=np.array([5], "u1"))


def test_nothing_can_index_an_empty_array():
    declared = ("u32 picks[count] in 0..rows", "f32 table[rows]", "size count", "size rows")
    table = np.zeros(0, "f4")
    assert kernel(*declared, does=lambda *each: each[2:], returns="size")(picks=np.zeros(0, "u4"), table=table) == (
        0,
        0,
    )
    with pytest.raises(KernelError, match="picks"):
        kernel(*declared)(picks=np.zeros(1, "u4"), table=table)


@pytest.mark.parametrize("starts", [[1, 2, 5], [0, 2, 4], [0, 2, 6], [0, 3, 2, 5], [0, -1, 5], [0, 2**62, 5], [0], []])
def test_offsets_rise_from_zero_to_their_size(starts):
    declared = ("i64 starts[runs + 1] offsets keys", "size runs", "size keys")
    made = kernel(*declared, does=lambda starts, runs, keys: runs, returns="size")
    assert made(starts=np.array([0, 0, 2, 5, 5]), keys=5) == 4
    with pytest.raises(KernelError, match="starts"):
        kernel(*declared)(starts=np.array(starts, "i8"), keys=5)


def test_an_absent_optional_array_is_null_and_empty():
    made = kernel("optional u8 picks[count] in 0..2", "size count", does=lambda *each: each, returns="size")
    assert made(picks=None) == (0, 0)


def test_inout_is_the_callers_own_memory_or_refused():
    values = np.zeros(4)
    kernel("inout f64 values[count]", "size count", does=lambda address, count: at(address, "f8", count).fill(7))(
        values=values
    )
    assert values.tolist() == [7] * 4
    for unfit in (values[::2], values.astype("f4"), np.frombuffer(values.tobytes())):
        with pytest.raises(KernelError, match="values"):
            kernel("inout f64 values[count]", "size count")(values=unfit)


def test_a_struct_keeps_the_indices_that_were_checked():
    def read(tree):
        parents, nodes = at(tree, np.uintp, 2).tolist()
        return at(parents, "i4", nodes).tolist()

    parents = np.array([-1, 0, 1], "i4")
    tree = TREE(parents=parents)
    parents[2] = 99
    assert kernel("Tree tree", does=read, returns="size")(tree=tree) == [-1, 0, 1]
    with pytest.raises(KernelError, match="Tree: parents must be from -1 to below 3"):
        TREE(parents=parents)
    twin = pickle.loads(pickle.dumps(tree))
    assert twin.address != tree.address
    assert kernel("Tree tree", does=read, returns="size")(tree=twin) == [-1, 0, 1]


def test_a_structs_kind_and_sizes_hold_for_the_call():
    made = kernel("Tree tree", "f64 lengths[nodes]")
    tree = TREE(parents=np.array([-1, 0]))
    with pytest.raises(KernelError, match=r"lengths|nodes"):
        made(tree=tree, lengths=np.zeros(3))
    for other in (Struct("Other", "size nodes")(nodes=2), tree.address, None):
        with pytest.raises(KernelError, match="tree"):
            made(tree=other, lengths=np.zeros(2))


def test_the_sizes_of_a_struct_within_a_struct_hold_too():
    forest = Struct("Forest", "Tree tree")(tree=TREE(parents=np.array([-1, 0])))
    with pytest.raises(KernelError, match="shape of lengths"):
        kernel("Forest forest", "f64 lengths[nodes]")(forest=forest, lengths=np.zeros(3))


def test_an_output_is_not_made_for_a_size_that_nothing_gives():
    made = kernel("out f64 lengths[nodes]", "optional Tree tree", does=lambda lengths, tree: None)
    assert made(tree=TREE(parents=np.array([-1, 0]))).shape == (2,)
    with pytest.raises(KernelError, match="nothing gives the size nodes"):
        made(tree=None)


def test_every_axis_is_checked():
    made = kernel("u8 cells[a, b, c, 2] in 0..3", "size c", does=lambda cells, c: c, returns="size")
    cells = np.zeros((2, 3, 5, 2), "u1")
    assert made(cells=cells) == 5
    with pytest.raises(KernelError, match="shape of cells"):
        made(cells=np.zeros((2, 3, 5, 1), "u1"))
    cells[-1, -1, -1, -1] = 3
    with pytest.raises(KernelError, match="cells must be from 0 to below 3"):
        made(cells=cells)
    with pytest.raises(KernelError, match="more than 4 axes"):
        kernel("u8 cells[a, b, c, d, e]")(cells=cells[None])


def test_results():
    assert kernel(does=lambda: b"KEY_ORDER", returns="fault")() == "KEY_ORDER"
    assert kernel(does=lambda: None, returns="fault")() is None
    with pytest.raises(MemoryError, match="trial"):
        kernel(does=lambda: 1, returns="status")()


@pytest.mark.parametrize("declaration", ["input f32 a[n]", "u32 a[n] below n", "u32 a[n] offsets n", "i8 a[n] in 0..2"])
def test_a_declaration_that_would_go_unchecked_is_refused(declaration):
    with pytest.raises(KernelError, match="no known"):
        kernel(declaration)(a=np.zeros(1, "u4"))


def test_an_array_s_address_is_the_one_that_numpy_gives():
    whole = np.arange(12.0).reshape(3, 4)
    for array in (whole, whole[1:], whole[:0], np.frombuffer(b"read-only bytes!", np.uint32, offset=4)):
        assert address_of(array) == array.ctypes.data

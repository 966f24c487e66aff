import numpy as np

from rigc.native.compiler.accessor_table import locate_accessors

BYTES = {5120: 1, 5123: 2, 5126: 4, 5121 + 8: 1}


def test_each_accessor_is_placed_in_its_view():
    random = np.random.default_rng(0)
    owners, starts, lengths = random.integers(0, 60, (3, 8))
    strides, sound = random.choice([0, 0, 4, 12], 8), random.random(8) < 0.8
    own = {
        "view_ids": random.integers(-1, 9, 500),
        "offsets": random.integers(0, 9, 500),
        "counts": random.integers(0, 6, 500),
        "widths": random.integers(1, 5, 500),
        "formats": random.choice(list(BYTES), 500),
        "sparse": random.integers(0, 2, 500),
    }
    expected = []
    for view, offset, count, width, kind, sparse in zip(*own.values(), strict=True):
        known, element = 0 <= view < 8, BYTES[kind] * width
        owner, start, declared = (owners[view], starts[view], strides[view]) if known else (-1, 0, 0)
        stride = declared or element
        fits = known and sound[view] and stride >= element and offset + stride * (count - 1) + element <= lengths[view]
        whole = count > 0 and (view < 0 or fits)
        expected.append(
            [-1 if sparse else owner, owner, start + offset, stride, count, width, kind, whole, declared > 0]
        )
    views = {"view_owners": owners, "view_offsets": starts, "view_lengths": lengths, "view_strides": strides}
    assert locate_accessors(sound_views=sound, **own, **views).T.tolist() == expected

import numpy as np

from rigc.native.compiler import channel_rules as rules

FLOAT, CUBIC, ACCESSORS = 5126, 2, 40
TARGET_COUNTS = np.array([0, 2, 1, 0])


def plain_marks(node, path, times, values, cubic, seen):
    """`times` and `values` are accessors: count, width, format, sound and strided."""
    marks = rules.UNSOUND * (not times[3] & values[3]) | rules.STRIDED * (times[4] | values[4])
    marks |= rules.ODD_TIMES * (times[1:3] != [1, FLOAT])
    if node < 0 or path > 3:
        return marks | rules.FOREIGN
    if node >= len(TARGET_COUNTS):
        return marks | rules.NO_NODE
    if not (targets := TARGET_COUNTS[node] if path == 3 else 1):
        return marks | rules.IDLE
    formats = [FLOAT, *range(5120 + 8, 5124 + 8)] if path in (1, 3) else [FLOAT]
    marks |= rules.ODD_VALUES * (values[1] != (3, 4, 3, 1)[path] or values[2] not in formats)
    marks |= rules.MISCOUNTED * (values[0] != times[0] * targets * (3 if cubic else 1))
    marks |= rules.LONE * (cubic and times[0] == 1) | rules.REPEATED * ((node, path) in seen)
    seen.add((node, path))
    return marks


def test_each_channel_is_joined_and_marked_as_if_alone():
    random = np.random.default_rng(0)
    choices = [1, 2, 3, 6], [1, 3, 4], [FLOAT, FLOAT, 5122, 5122 + 8, 5125 + 8], [0, 1, 1, 1], [0, 0, 0, 1]
    table = np.array([random.choice(each, ACCESSORS) for each in [[0]] * 4 + list(choices)])
    ids, nodes, paths = random.integers([0, -1, 0], [11, 5, 5], (600, 3)).T
    inputs, outputs, kinds = random.integers(0, [ACCESSORS + 1, ACCESSORS + 1, 3], (300, 3)).T
    rows, _, union = rules.mark_channels(
        channel_offsets=np.arange(31) * 20,
        sampler_offsets=np.arange(31) * 10,
        sampler_ids=ids,
        target_nodes=nodes,
        paths=paths,
        inputs=inputs,
        outputs=outputs,
        interpolations=kinds,
        table=table,
        target_counts=TARGET_COUNTS,
    )
    seen = [set() for _ in range(30)]
    for at, row in enumerate(rows.T.tolist()):
        (clip, place), sampler = divmod(at, 20), at // 20 * 10 + ids[at]
        assert row[:4] == [clip, place, nodes[at], paths[at]]
        if ids[at] == 10:
            assert row[7] == rules.NO_SAMPLER
        elif ACCESSORS in (inputs[sampler], outputs[sampler]):
            assert row[7] == rules.NO_ACCESSOR
        else:
            times, values = (table[4:, each[sampler]].tolist() for each in (inputs, outputs))
            marks = plain_marks(nodes[at], paths[at], times, values, kinds[sampler] == CUBIC, seen[clip])
            assert row[4:] == [inputs[sampler], outputs[sampler], kinds[sampler], marks]
    assert union == 2 * rules.LONE - 1

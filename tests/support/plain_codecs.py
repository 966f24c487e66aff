"""docs/codecs.md as plain Python, a number at a time: the reference of the reader's and the writer's kernels.

It decodes valid payloads only. The names are the page's.
"""

import math
from collections import defaultdict, deque
from itertools import accumulate
from typing import NamedTuple

import meshopt
import numpy as np
import zstandard

PACKINGS = {1: (1, 256, 255), 2: (2, 16, 15), 3: (3, 6, 5), 4: (4, 4, 3), 8: (8, 2, 1), 9: (1, 256, 192)}


def streams_of(payload):
    data = deque(zstandard.decompress(payload))
    packings = [data.popleft() for _ in range(data.popleft())]
    counts = []
    for packing in packings:
        digits = [data.popleft() if packing else 0]
        while digits[-1] >= 128:
            digits.append(data.popleft())
        counts.append(sum(digit % 128 * 128**place for place, digit in enumerate(digits)))
    streams, going_on = [[] for _ in range(32)], []
    for stream, packing, count in zip(streams, packings, counts, strict=False):
        while len(stream) < count:
            (digits, radix, escape), byte = PACKINGS[packing], data.popleft()
            for place in range(min(digits, count - len(stream))):
                stream.append(byte // radix**place % radix)
                if stream[-1] >= escape:
                    going_on.append((stream, len(stream) - 1, 64 if packing == 9 else 1))
    while going_on:
        layer = [(each, data.popleft()) for each in going_on]
        for (stream, place, factor), byte in layer:
            stream[place] += byte * factor
        going_on = [(stream, place, factor * 64) for (stream, place, factor), byte in layer if byte >= 192]
    assert not data
    return streams


def signed(n):
    return -(n + 1) // 2 if n % 2 else n // 2


def bits(x, most):
    return min(int(x).bit_length(), most)


def step(code):
    return (4 + code % 4) * 2.0 ** (code // 4 - 64)


def as_float(word):
    return float(np.uint32(word).view(np.float32))


def store(values):
    return (np.array(values, np.float64) + 0.0).astype(np.float32)


def correct(g, o):
    if len(g) < 4:
        return np.add(g, o)
    (x, y, z, w), (i, j, k) = g, o
    w, r = w + 1e-30, (1 - (i * i + j * j + k * k)) * 0.5
    q = [x * r + w * i + y * k - z * j, y * r + w * j + z * i - x * k, z * r + w * k + x * j - y * i]
    q.append(w * r - x * i - y * j - z * k)
    return np.array(q) / math.sqrt(square(q))


def square(vector):
    total = 0.0
    for each in vector:
        total += each * each
    return total


class Calls:
    def __init__(self, payload):
        self.streams = [deque(each) for each in streams_of(payload)]

    def u(self, s):
        return self.streams[s].popleft()

    def i(self, s):
        return signed(self.u(s))

    def sums(self, s, n):
        return list(accumulate(self.i(s) for _ in range(n)))

    def f(self, s):
        return as_float(self.u(s))


def transforms(read, rows):
    parts = []
    for path, identity in enumerate([(0, 0, 0), (0, 0, 0, 1), (1, 1, 1)]):
        parts.append([])
        for code in read.sums(0, rows):
            if code:
                parts[-1].append(store(correct(identity, [read.i(2 + path) * step(code) for _ in range(3)])))
            else:
                parts[-1].append([read.f(1) for _ in identity])
    return np.hstack(parts).astype(np.float32)


def binds(read, joint_rows):
    count, m = len(joint_rows), []
    links, linear, shift = [read.u(0) for _ in range(count)], read.sums(1, count), read.sums(1, count)
    for j, row in enumerate(joint_rows.astype(float)):
        steps = [step(linear[j])] * 3 + [step(shift[j])]
        m.append(np.array([[read.i(3 if links[j] else 2) * each for each in steps] for _ in range(3)]))
        if links[j]:
            x, y, z, w = row[3:7]
            rotation = [
                [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
                [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
                [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
            ]
            u, a = rotation / row[7:, None], m[j - links[j]].copy()
            a[:, 3] -= row[:3]
            m[j] += u[:, :1] * a[0] + u[:, 1:2] * a[1] + u[:, 2:] * a[2]
    return store(m).reshape(-1, 12)


class Groups(NamedTuple):
    of_item: list
    owners: list
    sources: dict  # By group, for those that have one.


def split(points, point_owners, source_items, read_symbol):
    """`read_symbol(item, symbols, later)` reads that of a later item."""
    lists, symbols, later, groups = defaultdict(list), [], [], Groups([], [], {})
    for item, point in enumerate(points):
        later.append(point in lists)
        symbols.append(read_symbol(item, symbols, later) if later[-1] else 1)
        if symbols[-1] == 1:
            lists[point].append(len(groups.owners))
            if item in source_items:
                groups.sources[len(groups.owners)] = groups.of_item[source_items[item]]
            groups.owners.append(point_owners[point])
        groups.of_item.append(lists[point][-max(symbols[-1], 1)])
    return groups


class Mesh:
    def __init__(self, read, triangle_counts):
        images = [read.u(0) for _ in triangle_counts]
        owners = [p for p, count in enumerate(triangle_counts) for _ in range(count - images[p])]
        self.primitives, self.coded = len(images), len(owners)
        data = [read.u(1) for _ in range(self.coded + 1)] + [read.u(2) for _ in range(len(read.streams[2]))]
        points = meshopt.decode_index_buffer(np.uint8(data), 3 * self.coded, 4).ravel().tolist()
        sources = {}
        for t in range(self.coded):
            if images[owners[t]] and read.u(3) == 0:
                sources |= {3 * len(owners) + k: 3 * t + source for k, source in enumerate((0, 2, 1))}
                owners.append(owners[t])
        count, twins, point_sources, named = max(points) + 1, {}, {}, 0
        for q in sorted({points[corner] for corner in sources.values()}):
            kind = read.u(4)
            named += read.i(5) if kind == 2 else 0
            twins[q] = (count + len(point_sources), q, named)[kind]
            if kind == 0:
                point_sources[twins[q]] = q
        points += [twins[points[corner]] for corner in sources.values()]
        point_owners = {point: owners[corner // 3] for corner, point in enumerate(points)}

        def symbol(c, symbols, later):
            if c in sources:
                return n - 1 if (n := read.u(15)) else symbols[sources[c]]
            return read.u((7, 11)[c % 3 - 1] + (min(symbols[c - 1], 2) if later[c - 1] else 3) if c % 3 else 6)

        self.vertices = split(points, point_owners, sources, symbol)
        point_of = dict(zip(self.vertices.of_item, points, strict=True))
        self.points = Groups(list(point_of.values()), [point_owners[q] for q in sorted(point_owners)], point_sources)
        self.corners = np.reshape(self.vertices.of_item, (-1, 3))
        self.order = sorted(point_of, key=self.vertices.owners.__getitem__)
        stored_owners = sorted(self.vertices.owners)
        local = np.argsort(self.order) - np.searchsorted(stored_owners, self.vertices.owners)
        self.rows = local[self.corners[np.argsort(owners, kind="stable")]]

    def groups(self, read):
        sources = self.vertices.sources

        def symbol(vertex, symbols, _):
            if vertex in sources:
                return n - 1 if (n := read.u(2)) else symbols[sources[vertex]]
            return read.u(1)

        return split(self.points.of_item, self.points.owners, sources, symbol)

    def stored(self, values, groups):
        return np.array(values)[groups.of_item][self.order]


def grid(read, mesh, groups, columns):
    """The cells, the signs as (columns, primitives), and each group's divisor."""
    divisors = [as_float(each) for each in read.sums(0, mesh.primitives)]
    mirrored, rounds, interval = read.u(0), read.u(0), read.u(0)
    signs = np.array([[-1 if read.u(0) else 1 for _ in divisors] for _ in range(columns)])
    cells, known = np.zeros((len(groups.owners), columns)), set()
    count = len(cells) - len(groups.sources) * bool(mirrored)
    if rounds:
        triangles = np.array(groups.of_item)[mesh.corners[: mesh.coded if mirrored else None]].tolist()
        known = seed(read, cells, triangles, interval)
        for _ in range(rounds):
            known |= spread(read, cells, triangles, known)
    left = [g for g in range(count) if g not in known]
    for column in range(columns):
        cells[left, column] = read.sums(4, len(left))
        for g, offset in enumerate(read.sums(3, len(cells) - count), count):
            cells[g, column] = cells[groups.sources[g], column] * signs[column, groups.owners[g]] + offset
    return cells, signs, np.array(divisors)[groups.owners, None]


def seed(read, cells, triangles, interval):
    home = {g: t for t in reversed(range(len(triangles))) for g in triangles[t]}
    seeding = {t for t, own in enumerate(triangles) if t % interval == 0 or sum(home[g] == t for g in own) >= 2}
    seeds = sorted(g for g in home if home[g] in seeding)
    for column in cells.T:
        total, before = 0, None
        for g in seeds:
            total += read.i(5 if home[g] == before else 4)
            column[g], before = total, home[g]
    return set(seeds)


def spread(read, cells, triangles, known):
    corners = [(own[k], own[(k + 1) % 3], own[(k + 2) % 3]) for own in triangles for k in range(3)]
    facing = {(a, b): g for g, a, b in reversed(corners)}
    votes, weights, doubt = defaultdict(float), defaultdict(float), defaultdict(lambda: math.inf)
    for g, a, b in corners:
        if a in known and b in known and g not in known:
            c, base = facing.get((b, a)), square(cells[a] - cells[b])
            if c not in known:
                c, e, h, weight, factor = a, 0.5, 0, 1, 2
            elif base > max(square(cells[c] - cells[a]), square(cells[b] - cells[c])):
                e, h, weight, factor = 8, 8, 8, 1
            else:
                e, h, weight, factor = 1.75, 1.5, 2, 2
            votes[g] += (cells[a] + cells[b]) * e - cells[c] * h
            weights[g] += weight
            doubt[g] = min(doubt[g], math.sqrt(base) * factor)
    for column in range(cells.shape[1]):
        for g in sorted(votes):
            cells[g, column] = math.floor(votes[g][column] / weights[g] + 0.5) + read.i(6 + bits(doubt[g], 11))
    return set(votes)


def normals(read, mesh, groups, cells, signs):
    size, by_angle, mirrored = read.f(0), read.u(0), read.u(0)
    total = len(groups.owners)
    sums, corners, tallest = np.zeros((total, 3)), [0] * total, [0] * total
    for k in range(3):
        for triangle in mesh.corners:
            p, g = cells[[mesh.points.of_item[vertex] for vertex in triangle]], groups.of_item[triangle[k]]
            e = p[[1, 2, 0]] - p
            face, s = e[0, [1, 2, 0]] * e[1, [2, 0, 1]] - e[0, [2, 0, 1]] * e[1, [1, 2, 0]], list(map(square, e))
            area, lengths = math.sqrt(square(face)), np.sqrt(s)
            h = max(2 - (s[k] + s[k - 1] - s[k - 2]) / max(lengths[k] * lengths[k - 1], 1), 0)
            sums[g] += (math.sqrt(h) * (1 + h * (0.03 + h * 0.014)) / max(area, 1) if by_angle else 1) * face
            corners[g], tallest[g] = corners[g] + 1, max(tallest[g], area / max(*lengths, 1))
    count, found = total - len(groups.sources) * bool(mirrored), []
    streams = [4 + bits(tallest[g], 7) + 8 * (corners[g] > 2) if g < count else 3 for g in range(total)]
    us, vs = ([read.i(stream) * size for stream in streams] for _ in "uv")
    for g, (u, v) in enumerate(zip(us, vs, strict=True)):
        length = math.sqrt(square(sums[g]))
        pole = sums[g] / length if length else np.array([0.0, 0, 1])
        x, y, z = pole = pole if g < count else found[groups.sources[g]] * signs[:, groups.owners[g]]
        s = -1 if z < 0 else 1
        a = -1 / (s + z)
        b, q = x * y * a, u * u + v * v
        first, second = np.array([1 + s * x * x * a, s * b, -s * x]), np.array([b, s + y * y * a, -y])
        found.append((first * (2 * u) + second * (2 * v) + pole * (1 - q)) / (1 + q))
    return store(found)


def influences(read, points):
    """(joints, weights) for each point."""
    sets = []
    for first in read.sums(3, read.u(0)):
        size, total = read.u(1), read.u(2)
        sets.append((list(accumulate([first] + [read.u(4) + 1 for _ in range(size - 1)]))[:size], total, []))
    partners = [j + read.i(5) for j in range(read.u(0))]
    copied = [point for point in points.sources if read.u(6) == 0]
    count, chosen, shares = 0, None, defaultdict(list)
    for point in sorted(set(range(len(points.owners))) - set(copied)):
        n = read.u(7)
        chosen, count = (chosen, count, count - (n - 1))[min(n, 2)], count + (n == 1)
        sets[chosen][2].append(point)
    for lane in range(3):
        for joints, total, members in sets:
            if len(joints) > lane + 1:
                for point, share in zip(members, read.sums(8 + bits(total / 4, 9), len(members)), strict=True):
                    shares[point].append(share)
    lanes = {}
    for joints, total, members in sets:
        for point in members:
            own = zip(joints, [*shares[point], total - sum(shares[point])], strict=False)
            lanes[point] = [(joint, share / total) for joint, share in own if share]
    lanes |= {point: [(partners[j], weight) for j, weight in lanes[points.sources[point]]] for point in copied}
    rows = np.array([(sorted(lanes[point]) + [(0, 0)] * 4)[:4] for point in sorted(lanes)])
    return rows[..., 0].astype(np.uint16), store(rows[..., 1])


class Curve:
    """`rest` is its value in NTRS or NWGT. Decoding leaves its `rows`."""

    def __init__(self, slot, times, cubic, rest):
        self.slot, self.t, self.cubic, self.rest = slot, [float(each) for each in times], cubic, rest.astype(float)
        self.n, self.value, self.activity, self.rows = len(times), {}, {}, None


def curve_rows(read, curves):
    width = len(curves[0].rest)
    axes, factors = range(min(width, 3)), [read.u(0) / 16 for _ in range(4)]
    curves = sorted(curves, key=lambda curve: (curve.n > 1, curve.slot))
    for curve, code in zip(curves, read.sums(1, len(curves)), strict=True):
        curve.code = code
        if code == 0:
            curve.rows = np.float32([[read.f(2) for _ in range(width)] for _ in range(curve.n * (1 + 2 * curve.cubic))])
    curves = [curve for curve in curves if curve.code]
    slots = sorted({curve.slot for curve in curves})
    extra = [{slot: read.u(3) if width == 4 else 0 for slot in slots} for _ in axes]
    keys = [(curve, k) for curve in curves for k in range(curve.n)]
    negated = {keys[number] for number in accumulate(read.u(9) for _ in range(len(read.streams[9])))}

    def settle(curve, k, guess, told, level):
        steps = [step(curve.code + extra[axis][curve.slot]) * factors[min(level, 3)] for axis in axes]
        offsets = [signed(told[axis]) * steps[axis] for axis in axes]
        curve.value[k] = correct(-guess if (curve, k) in negated else guess, offsets)

    for curve in curves:
        curve.smooth = curve.n > 3 and read.u(4)
        settle(curve, 0, curve.rest, [read.u(6 if curve.n > 1 else 5) for _ in axes], 3)
        if curve.n > 1:
            settle(curve, curve.n - 1, curve.value[0], [read.u(7) for _ in axes], 3)
    for level in reversed(range(24)):
        for curve in curves:
            for k in range(2**level, curve.n - 1, 2 ** (level + 1)):
                settle(curve, k, *inner_key(read, curve, k, 2**level, axes), level)
    for curve in curves:
        curve.rows = store([curve.value[k] for k in range(curve.n)]).repeat(1 + 2 * curve.cubic, axis=0)
    cubic = [curve for curve in curves if curve.cubic]
    tangent_codes = read.sums(0, len(cubic))
    for part in range(width):
        for curve, code in zip(cubic, tangent_codes, strict=True):
            for k in range(curve.n):
                before, after = max(k - 1, 0), min(k + 1, curve.n - 1)
                slope = (curve.value[after][part] - curve.value[before][part]) / (curve.t[after] - curve.t[before])
                arriving = slope + read.i(10) * step(code)
                curve.rows[[3 * k, 3 * k + 2], part] = store([arriving, arriving + read.i(11) * step(code)])


def inner_key(read, curve, k, h, axes):
    last, t, value, told = curve.n - 1, curve.t, curve.value, []
    b, c = k - h, min(k + h, last)
    a, d = b - 2 * h if curve.smooth and b > 0 else b, min(c + 2 * h, last) if curve.smooth else c
    for axis in axes:
        if b == 0 and c == last:
            told.append(read.u(8))
            expected = 16 * min(told[-1], 1023)
        else:
            expected = (curve.activity[c if b == 0 else b, axis] + curve.activity[b if c == last else c, axis]) // 2
            told.append(read.u(12 + bits(expected * expected / 16, 19)))
        curve.activity[k, axis] = (16 * min(told[-1], 1023) + expected) // 4
    ta, tb, tc, td = t[a] - t[k] - 1e30 * (a == b), t[b] - t[k], t[c] - t[k], t[d] - t[k] + 1e30 * (d == c)
    wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta))
    wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc))
    wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td))
    return value[b] + (value[a] - value[b]) * wa + (value[c] - value[b]) * wc + (value[d] - value[b]) * wd, told

"""The decoding kernels give the bits of the plain decoder, and are safe on any numbers."""

import copy

import numpy as np
import pytest
import zstandard

import rigc
from rigc.formats.layout import KEY_SECTIONS, SECTIONS, Codec
from rigc.formats.reader.codecs.compact import CompactDecoder
from rigc.formats.reader.codecs.numbers import Numbers
from rigc.formats.reader.codecs.payloads import SectionDecoder
from rigc.formats.reader.container import Entry, open_container
from rigc.formats.writer.codecs import numbers as writer
from support import golden
from support import plain_codecs as plain
from support.tangles import encoded_tangle

ARTIFACTS = sorted(golden.FOLDER.glob("released/**/tolerance_*.rig"))


def entry_of(streams, codec, decoded_bytes=1 << 20):
    numbers = writer.Numbers()
    for stream, values in enumerate(streams):
        numbers.put(stream, values)
    return Entry(codec, memoryview(numbers.encoded(codec).payload), decoded_bytes)


class Invented(plain.Calls):
    """Makes up each number as it is read. The first of stream 0 are given."""

    def __init__(self, random, *settings):
        self.random, self.settings, self.lists = random, list(settings), [[] for _ in range(32)]

    def u(self, s):
        if s == 0 and self.settings:
            number = self.settings.pop(0)
        else:
            number = (
                self.random.integers(2) if s <= 2 else self.random.geometric(1 / self.random.choice([2, 30, 900])) - 1
            )
        self.lists[s].append(int(number))
        return int(number)


class InventedKeys(plain.Calls):
    """Numbers that CURVES takes: steps in range, some curves exact, and residuals of up to `most_bits`."""

    def __init__(self, random, most_bits, negated):
        self.random, self.most_bits, self.lists = random, most_bits, [[] for _ in range(32)]
        self.streams = {9: range(negated)}

    def u(self, s):
        bits = {0: 5, 2: 30, 3: 3, 4: 1, 9: 3}.get(s) or self.random.choice([2, 6, 11, self.most_bits])
        self.lists[s].append(int(self.random.integers(s == 9, 2**bits)))
        return self.lists[s][-1]

    def sums(self, s, n):
        codes = self.random.choice([0, 150, 171, 190, 202], n)
        self.lists[s] += [int(2 * gap if gap >= 0 else -2 * gap - 1) for gap in np.diff(codes, prepend=0)]
        return codes.tolist()


def plain_curves(read, path, sections):
    targets = dict(sections["PRIM"][:, [0, 5]].tolist()) if "PRIM" in sections else {}
    counts = [targets.get(mesh, 0) for mesh in sections["NODE"][:, 1]]
    timelines, tracks = np.split(sections["TIME"][:, 0], sections["TLEN"].cumsum()), []
    for node, _, kind, timeline in sections["TRAK"][sections["TRAK"][:, 1] == path]:
        if path == 3:
            rests = {slot: sections["NWGT"][slot] for slot in range(sum(counts[:node]), sum(counts[: node + 1]))}
        else:
            rests = {node: np.split(sections["NTRS"][node], [3, 7])[path]}
        tracks.append([plain.Curve(slot, timelines[timeline], kind == 2, rest) for slot, rest in rests.items()])
    plain.curve_rows(read, [curve for track in tracks for curve in track])
    return np.concatenate([np.hstack([curve.rows for curve in track]).ravel() for track in tracks])


def sections_of(path):
    """The entries, the decoded sections, and a decoder that has seen them all."""
    entries, sections = open_container(path.read_bytes()).entries, {}
    decoder = SectionDecoder(sections)
    for tag in filter(entries.__contains__, SECTIONS):
        sections[tag] = decoder.decode(tag, entries[tag])
    return entries, sections, decoder


@pytest.mark.parametrize("path", ARTIFACTS, ids=lambda path: path.stem)
def test_released_sections_decode_as_the_plain_decoder_has_them(path):
    entries, sections, _ = sections_of(path)
    read = {tag: plain.Calls(entry.payload) for tag, entry in entries.items() if entry.codec > 2 and entry.payload}
    expected = {"NTRS": plain.transforms(read["NTRS"], len(sections["NODE"]))}
    if "IBMS" in read:
        expected["IBMS"] = plain.binds(read["IBMS"], sections["NTRS"][sections["JOIN"][:, 0]])
    if "JNTS" in read:
        mesh = plain.Mesh(read["INDX"], sections["PRIM"][:, 4])
        joints, weights = plain.influences(read["JNTS"], mesh.points)
        expected |= {"JNTS": mesh.stored(joints, mesh.points), "WGTS": mesh.stored(weights, mesh.points)}
    expected |= {tag: plain_curves(read[tag], at, sections) for at, tag in enumerate(KEY_SECTIONS) if tag in read}
    assert [tag for tag, rows in expected.items() if rows.tobytes() != sections[tag].tobytes()] == []


@pytest.mark.parametrize(("mirrored", "rounds", "interval"), [(0, 0, 1), (1, 2, 7), (0, 128, 2**40), (1, 24, 1)])
@pytest.mark.parametrize("seed", range(2))
def test_any_grid_and_normals_decode_as_the_plain_decoder_has_them(seed, mirrored, rounds, interval):
    _, encoded, layout, counts = encoded_tangle(seed)
    random, primitives = np.random.default_rng(seed), np.zeros((3, 7), np.int32)
    primitives[:, 3], primitives[:, 4] = layout.vertex_counts, counts
    mesh, decoder = plain.Mesh(plain.Calls(encoded.payload), counts), CompactDecoder({"PRIM": primitives})
    assert np.array_equal(decoder.decode("INDX", Entry(*encoded, 12 * counts.sum())), mesh.rows)

    for tag, columns in (("UV_0", 2), ("COLR", 4), ("POSN", 3)):
        read = Invented(random, 2 * 0x40400000, 8, 0, mirrored, rounds, interval)
        groups = mesh.points if tag == "POSN" else mesh.groups(read)
        cells, signs, divisors = plain.grid(read, mesh, groups, columns)
        expected = mesh.stored(plain.store(cells / divisors), groups)
        assert decoder.decode(tag, entry_of(read.lists, Codec.GRID)).tobytes() == expected.tobytes()
    read = Invented(random, 0x3C000000, seed, mirrored)
    groups = mesh.groups(read)
    expected = mesh.stored(plain.normals(read, mesh, groups, cells, signs), groups)
    assert decoder.decode("NORM", entry_of(read.lists, Codec.NORMALS)).tobytes() == expected.tobytes()


@pytest.mark.parametrize(("most_bits", "negated"), [(11, 0), (20, 9), (33, 0), (42, 9)])
@pytest.mark.parametrize("path", range(4))
def test_any_curves_decode_as_the_plain_decoder_has_them(path, most_bits, negated):
    random, nodes, tracks = np.random.default_rng([path, most_bits]), 5, 60
    lengths = np.int32([1, 2, 3, 4, 5, 6, 17, 18, 18, 40])
    timelines = random.integers(len(lengths), size=tracks)
    cubic = (random.random(tracks) < 0.3) & (lengths[timelines] > 1)
    sections = {
        "NODE": np.int32([[-1, 0]] * nodes),
        "NTRS": random.normal(size=(nodes, 10)).astype(np.float32),
        "NWGT": random.random((3 * nodes, 1), np.float32),
        "PRIM": np.int32([[0, -1, 0, 3, 1, 3, 0]]),
        "TRAK": np.int32([random.integers(nodes, size=tracks), [path] * tracks, 2 * cubic, timelines]).T,
        "TLEN": lengths[:, None],
        "TIME": np.concatenate([(random.random(length) + 0.01).cumsum() for length in lengths], dtype="f4")[:, None],
    }
    read = InventedKeys(random, most_bits, negated)
    expected = plain_curves(read, path, sections)
    rows = CompactDecoder(sections).decode(KEY_SECTIONS[path], entry_of(read.lists, Codec.CURVES, expected.nbytes))
    assert rows.tobytes() == expected.tobytes()


def test_any_bytes_unpack_as_the_plain_decoder_has_them_or_are_refused():
    random, opened = np.random.default_rng(0), 0
    for _ in range(300):
        packings = random.choice([0, 1, 2, 3, 4, 8, 9], 3)
        start = bytes([3, *packings, *random.integers(0, 9, np.count_nonzero(packings))]) + random.bytes(40)
        for size in range(1, len(start)):
            payload = zstandard.compress(start[:size])
            try:
                numbers = Numbers("TEST", Entry(3, memoryview(payload), 64))
            except rigc.ArtifactError:
                continue
            assert [numbers.rest(stream).tolist() for stream in range(32)] == plain.streams_of(payload)
            opened += 1
    assert 280 < opened <= 300  # Of the lengths of one start, only one can be right.


@pytest.mark.parametrize("path", ARTIFACTS, ids=lambda path: path.stem)
def test_changed_numbers_give_rows_of_the_right_size_or_a_refusal(path):
    """It is under the sanitizers that this finds most."""
    (entries, sections, decoder), random, outcomes = sections_of(path), np.random.default_rng(0), set()
    for tag, entry in entries.items():
        streams = plain.streams_of(entry.payload) if entry.codec > 2 and entry.payload else []
        for stream in np.flatnonzero([len(values) for values in streams]).repeat(6):
            changed, place = list(streams[stream]), random.integers(len(streams[stream]))
            wrong = random.choice([random.integers(8), 2 ** random.integers(3, 43) - random.integers(2)])
            changed[place : place + 1] = [wrong] * random.choice([0, 1, 1, 1, 2])
            forged = entry_of([*streams[:stream], changed, *streams[stream + 1 :]], entry.codec, entry.decoded_bytes)
            try:
                with np.errstate(all="ignore"):
                    outcomes.add(copy.deepcopy(decoder).decode(tag, forged).shape == sections[tag].shape)
            except rigc.ArtifactError as error:
                outcomes.add(error.code)
    assert outcomes == {True, "ARTIFACT_MALFORMED"}

"""Compiling built models, and looking at what comes out."""

import json
import struct

import numpy as np

import rigc

from .gltf_builder import Gltf


def compiled(source, **options):
    """The CompileResult of a Gltf, bytes or a path."""
    return rigc.compile_model(source.glb() if isinstance(source, Gltf) else source, rigc.CompileOptions(**options))


def artifact_of(source, **options):
    result = compiled(source, **options)
    assert result.ok, result.findings
    return rigc.read_artifact(result.artifact)


def model_of(source, **options):
    return artifact_of(source, **options).model


def codes(result, severity="error"):
    return {finding.code for finding in result.findings if finding.severity == severity}


def finding_of(result, code, severity="error"):
    matches = [finding for finding in result.findings if (finding.code, finding.severity) == (code, severity)]
    assert matches, f"no {severity} {code} among {result.findings}"
    return matches[0]


def refusal(source, code=None, **options):
    """The error under `code` (or else the first) with which a source is refused."""
    result = compiled(source, **options)
    assert not result.ok
    assert result.artifact is None
    finding = finding_of(result, code) if code else next(f for f in result.findings if f.severity == "error")
    assert finding.code not in ("INTERNAL_ERROR", "READ_BACK_FAILED"), finding
    assert finding.message
    assert finding.hint
    return finding


def document_of(data):
    """The JSON of a GLB or a .gltf."""
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]] if data[:4] == b"glTF" else data)


def follow(document, pointer):
    """The value at a JSON pointer. Raises if there is none."""
    for step in pointer.split("/")[1:]:
        document = document[int(step) if isinstance(document, list) else step.replace("~1", "/").replace("~0", "~")]
    return document


def corners(model, *arrays, primitive=0):
    """(triangles, 3, columns): the named vertex arrays of a primitive, side by side, at each triangle's corners."""
    geometry = model.geometry
    vertices = geometry.primitives.vertices(primitive)
    columns = np.hstack([getattr(geometry, name)[vertices] for name in arrays])
    return columns[geometry.triangles[geometry.primitives.triangles(primitive)]]


def triangle_set(triangles, decimals=None):
    """Corner values in a form that ignores the order of triangles and their first corners, but not their winding."""
    values = np.asarray(triangles, np.float32).astype(float)
    rows = (values if decimals is None else values.round(decimals)).tolist()
    return sorted(min([a, b, c], [b, c, a], [c, a, b]) for a, b, c in rows)

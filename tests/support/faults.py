"""Tables of planted faults, for `parametrize`."""

from typing import NamedTuple

import pytest

DELETE = object()


class Fault(NamedTuple):
    code: str
    place: str  # The finding's pointer starts with this.
    build: object  # Returns a Gltf.


class Faults(list):
    """A list of pytest parameters, filled by a decorator for functions that alter a good model."""

    def __init__(self, good_model):
        self.good_model = good_model

    def add(self, code, place=""):
        def register(alter, name=None):
            def build():
                gltf = self.good_model()
                return alter(gltf) or gltf

            self.append(pytest.param(Fault(code, place, build), id=name or alter.__name__))

        return register

    def edit(self, code, pointer, value, place=""):
        """A fault that is one changed value in the JSON."""
        name = f"{pointer} {'missing' if value is DELETE else value}"
        self.add(code, place)(lambda gltf: put(gltf.json, pointer, value), name)

    def save_all(self, folder):
        """Write each broken model, and return {path: (its name, its code)}."""
        return {
            entry.values[0].build().save(folder / f"{number}.glb"): (entry.id, entry.values[0].code)
            for number, entry in enumerate(self)
        }


def put(document, pointer, value):
    """Set or delete the value at a JSON pointer."""
    *steps, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    for step in steps:
        document = document[step]
    if value is DELETE:
        del document[last]
    else:
        document[last] = value

"""Write the example models. Run from the repository's root: python -m examples.generate"""

from pathlib import Path

from .generator.explorer import explorer
from .generator.props import lantern, tree

MODELS = (explorer, lantern, tree)


def main():
    for build in MODELS:
        path = build().save(Path(__file__).with_name(f"{build.__name__}.glb"))
        print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()

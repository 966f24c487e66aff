import re

import rigc
from support.outside import ROOT


def test_the_examples_of_the_playing_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    for name in ("explorer", "lantern"):
        result = rigc.compile_model(ROOT / f"examples/{name}.glb", rigc.CompileOptions(collision=True))
        (tmp_path / f"out/{name}.rig").write_bytes(result.artifact)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/playing.md").read_text(encoding="utf-8"), re.S):
        exec(example, names)
    assert (names["hand_path"].shape, len(names["every_tenth"]), names["corners"].shape[1:]) == ((100, 3), 10, (3, 3))

"""Write golden/current and any new source. Run from the repository's root: python -m golden.regenerate"""

import json
import shutil

from tests.support import golden


def main():
    for name, build in golden.SOURCES.items():
        if not golden.source_path(name).exists():
            build().save(golden.source_path(name))
    results = {name: golden.recompile(name) for name in golden.ARTIFACTS}
    before, released, ids = golden.content_ids(), golden.stored_ids(golden.FOLDER), {}
    shutil.rmtree(golden.CURRENT, ignore_errors=True)
    golden.CURRENT.mkdir()
    for name, result in results.items():
        change = "new" if name not in before else "same" if before[name] == result.content_id else "CHANGED"
        print(f"{name:28}{len(result.artifact):8,} bytes  {result.content_id[:12]}  {change}")
        if result.content_id != released.get(name):
            ids[name] = result.content_id
            (golden.CURRENT / f"{name}.rig").write_bytes(result.artifact)
            for file_name, image in result.images.items():
                (golden.CURRENT / "images").mkdir(exist_ok=True)
                (golden.CURRENT / "images" / file_name).write_bytes(image)
    (golden.CURRENT / "content_ids.json").write_text(json.dumps(ids, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

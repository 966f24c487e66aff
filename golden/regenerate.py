"""Write the golden sources, artifacts and content ids. Run from the repository's root: python -m golden.regenerate"""

import json

from tests.support import golden


def main():
    for name, build in golden.SOURCES.items():
        build().save(golden.source_path(name))
    results = {name: golden.recompile(name) for name in golden.ARTIFACTS}
    before = golden.content_ids() if golden.CONTENT_IDS.exists() else {}
    for name, result in results.items():
        path = golden.artifact_path(name)
        (path.parent / "images").mkdir(parents=True, exist_ok=True)
        path.write_bytes(result.artifact)
        for file_name, image in result.images.items():
            (path.parent / "images" / file_name).write_bytes(image)
        change = "new" if name not in before else "same" if before[name] == result.content_id else "CHANGED"
        print(f"{name:28}{len(result.artifact):8,} bytes  {result.content_id[:12]}  {change}")
    ids = {name: result.content_id for name, result in results.items()}
    golden.CONTENT_IDS.write_text(json.dumps(ids, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

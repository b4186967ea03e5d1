from pathlib import Path

for path in Path("trails/shop").rglob("*.trail.yaml"):
    print(path.name.removesuffix(".trail.yaml"))

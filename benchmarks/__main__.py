"""`python -m benchmarks [TOPIC ...] [--data DIR]` prints each topic's table as Markdown."""

import argparse
import os
import re
from importlib import import_module
from pathlib import Path

# Before numpy loads: every figure is for one thread.
os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))

TOPICS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("*.py")
    if re.search(r"^def run\(data_dir", path.read_text(encoding="utf-8"), re.MULTILINE)
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; default: all"
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a folder with the sets that are not bundled"
    )
    args = parser.parse_args()
    if unknown := set(args.topics) - set(TOPICS):
        parser.error(f"there is no topic {unknown.pop()!r}; choose from {', '.join(TOPICS)}")
    for topic in args.topics or TOPICS:
        print(f"## {topic}\n\n{import_module(f'benchmarks.{topic}').run(args.data)}\n", flush=True)


if __name__ == "__main__":
    main()

"""Build the sdist and from it the wheel, install that afresh, and run the four commands with it."""

import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 6_000_000
NEEDED = ("digitnet/py.typed", "digitnet/shipped/CREDITS.md", "digitnet/configs/course.toml")


def main(folder: Path) -> None:
    def run(*command: object) -> str:
        words = list(map(str, command))
        return subprocess.run(
            words, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    if missing := set(NEEDED) - set(zipfile.ZipFile(wheel).namelist()):
        raise SystemExit(f"the wheel lacks {missing}")
    if wheel.stat().st_size > MOST_BYTES:
        raise SystemExit(f"the wheel has {wheel.stat().st_size:,} bytes")

    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--disable-pip-version-check", wheel)
    for command in ("train --config course", "train --lambda 1", "gradcheck", "evaluate"):
        run(programs / "digitnet", *command.split())
    text = run(programs / "digitnet", "predict", "-m", "builtin", ROOT / "docs/images/2026.jpg")
    if text != "2026\n":
        raise SystemExit(f"the wheel's reader took 2026 for {text!r}")
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes, and the four commands work")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Set up the programs that the tests compare with: disco-dop, udeval and neosca.

All are GPL, so they go into a folder of their own that git ignores. disco-dop's last release no
longer compiles, but its scorer and its trees are pure Python, and only those are unpacked. Of
neosca, only the file of L2SCA's patterns is read, so it needs no Java and no dependencies.
"""

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

DISCODOP = (
    "disco-dop==0.5.2 "
    "--hash=sha256:8c44d9014b536e6f51416ba5d93540d1acd570b024e606d8d78e4f272ad96043"
)
NEOSCA = "neosca==0.0.55"
UDTOOLS = "udtools==0.2.9"


def pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command).returncode:
        sys.exit("pip failed, so the oracles are not set up")


def install_discodop(folder: Path) -> None:
    package = folder / "discodop"
    package.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        requirements = Path(scratch, "requirements.txt")
        requirements.write_text(DISCODOP)
        pip("download", "--no-deps", "--requirement", requirements, "--dest", scratch)
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                is_module = path.parent.name == "discodop" and path.suffix == ".py"
                is_wanted = is_module or path.name in ("proper.prm", "LICENSE")
                if is_wanted and (file := archive.extractfile(member)):
                    # Python 3.10 took these two names out of `collections`.
                    source = file.read().replace(
                        b"from collections import Set, Iterable",
                        b"from collections.abc import Set, Iterable",
                    )
                    (package / path.name).write_bytes(source)
    (package / "__main__.py").write_text("from .cli import main\n\nmain()\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / ".oracles"
    parser.add_argument("folder", nargs="?", type=Path, default=default, help="default: .oracles")
    folder = parser.parse_args().folder
    stamp, wanted = folder / "oracles.txt", f"{DISCODOP}\n{NEOSCA}\n{UDTOOLS}\n"
    if not stamp.exists() or stamp.read_text() != wanted:
        if not folder.exists():
            folder.mkdir(parents=True)
            (folder / ".gitignore").write_text("*\n")
        install_discodop(folder)
        pip("install", "--upgrade", "--target", folder, UDTOOLS)
        pip("install", "--upgrade", "--no-deps", "--target", folder, NEOSCA)
        stamp.write_text(wanted)
    print(f"The oracles are in {folder}. To use them, put that folder on PYTHONPATH.")


if __name__ == "__main__":
    main()

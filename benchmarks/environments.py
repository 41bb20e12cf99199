"""The peers' virtual environments, made on demand from the pinned lists in requirements/."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PEERS = HERE / ".peers"
REQUIREMENTS = HERE / "requirements"

_NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true", "DO_NOT_TRACK": "1"}


def python_of(environment: str) -> str:
    """The interpreter of an environment, such as `libraries`, installed anew if its list has changed."""
    folder, wanted = PEERS / environment, REQUIREMENTS / f"{environment}.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing the peers' environment {environment}...", file=sys.stderr)
        uv = str(Path(sys.executable).with_name("uv"))
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
        options = ["--quiet", "--compile-bytecode", "--python", str(python), "-r", str(wanted)]
        subprocess.run([uv, "pip", "install", *options], check=True)
        installed.write_text(wanted.read_text())
    return str(python)


def install_all() -> None:
    for path in sorted(REQUIREMENTS.glob("*.txt")):
        python_of(path.stem)


def pinned_versions(environment: str) -> dict[str, str]:
    lines = (REQUIREMENTS / f"{environment}.txt").read_text().splitlines()
    return {name: version for name, _, version in (line.partition("==") for line in lines)}


def child_variables() -> dict[str, str]:
    """Let any interpreter import the benchmarks and the client, and keep it from calling home."""
    paths = [os.environ.get("PYTHONPATH"), str(ROOT), str(ROOT / "client" / "src")]
    found = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "NO_PROXY": "127.0.0.1,localhost"}
    return dict(os.environ) | found | _NO_TELEMETRY

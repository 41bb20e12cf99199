"""The product as users install it: outside the checkout, from a wheel or from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from models.numerics.runtime.code_cache import cache_root
from tests.operations.helpers import SETTINGS, ok, predict, train
from tests.server import Server, clean_environment

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
NOT_THE_CHECKOUT = {"PYTHONPATH": "", "NUMBA_CACHE_DIR": ""}


def run(*command, cwd):
    environment = clean_environment(**NOT_THE_CHECKOUT)
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def package_files(folder):
    paths = [path for package in ("models", "service") for path in (folder / package).rglob("*")]
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the `source`, an `environment` with its wheel, and its installation `from-git`."""
    folder = tmp_path_factory.mktemp("install")
    source = folder / "source"
    for package in ("models", "service"):
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-m", "Copy", cwd=source)

    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", source, cwd=folder)
    run(UV, "venv", "--python", sys.executable, "environment", cwd=folder)
    install = (UV, "pip", "install", "--python", folder / "environment" / "bin" / "python")
    # The lock only picks versions: what gets installed is what the wheel itself asks for.
    run(*install, "--constraints", ROOT / "requirements.lock", *folder.glob("dist/*.whl"), cwd=folder)
    run(*install, "--no-deps", "--target", "from-git", f"git+{source.as_uri()}", cwd=folder)
    return folder


def test_the_wheel_and_the_git_url_install_every_file_of_the_source(installed):
    [site] = installed.glob("environment/lib/python*/site-packages")
    assert package_files(site) == package_files(installed / "from-git") == package_files(installed / "source")
    assert (installed / "from-git" / "bin" / "classifyd").exists()


def test_it_serves_from_a_folder_with_a_users_own_models_and_service(installed, tmp_path):
    (tmp_path / "service").mkdir()
    for name in ("models.py", "service/__init__.py", "gunicorn.conf.py"):
        (tmp_path / name).write_text("raise SystemExit('a file of the user was imported')")
    command = installed / "environment" / "bin" / "classifyd"
    # Lending the compiled code spares minutes. The test of the image's steps compiles from nothing.
    (site,) = installed.glob("environment/lib/python*/site-packages")
    shutil.copytree(cache_root(), site / "models/__pycache__/compiled", dirs_exist_ok=True)
    run(command, "warm-up", cwd=tmp_path)
    with Server(
        tmp_path / "data",
        env=SETTINGS | NOT_THE_CHECKOUT | {"CLASSIFYD_NO_WARM_UP": "0"},
        command=command,
        cwd=tmp_path,
    ) as server:
        ok(train(server, "installed"), 201)
        assert ok(predict(server, "installed:1"))["predictions"] == ["yes", "no"]
        assert "installed" in server.get("/console/models").text
        plot = ok(server.get("/v1/models/installed/plots"))["items"][0]["svg"]
        for path in ("/", "/docs/", "/openapi.yaml", plot):
            assert server.get(path).status_code == 200
    assert "Compiling" not in server.log_path.read_text()

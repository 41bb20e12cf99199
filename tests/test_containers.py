"""The container files, checked without a Docker engine."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster import find_program
from tests.server import Server, clean_environment

ROOT = Path(__file__).parents[1]
SECRETS = {"CLASSIFYD_API_KEY": "key", "POSTGRES_PASSWORD": "password", "S3_SECRET_KEY": "secret"}


def needs(program):
    return pytest.mark.skipif(not find_program(program), reason=f"{program} is not installed")


def instructions():
    """The Dockerfile, as (keyword, argument) pairs."""
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [tuple(line.split(" ", 1)) for line in lines if line and not line.startswith("#")]


def compose(file, variables):
    options = ["--env-file", os.devnull, "-f", ROOT / file, "config", "--format", "json"]
    return subprocess.run(
        [find_program("docker-compose"), *options], env=variables, capture_output=True, text=True
    )


def test_the_image_warms_its_compiled_code_as_the_unprivileged_user_that_serves():
    steps = instructions()
    (user,) = [step for step in steps if step[0] == "USER"]
    assert int(user[1].split(":")[0]) > 0
    assert steps.index(user) < steps.index(("RUN", "classifyd warm-up"))


def test_the_build_context_is_exactly_what_the_image_copies():
    copies = [text for keyword, text in instructions() if keyword == "COPY" and "--from" not in text]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    admitted = {rule[1:] for rule in rules if rule.startswith("!")}
    assert admitted == {source for text in copies for source in text.split()[:-1]}
    assert all((ROOT / source).exists() for source in admitted)


@needs("hadolint")
def test_hadolint_finds_nothing():
    done = subprocess.run([find_program("hadolint"), ROOT / "Dockerfile"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@needs("docker-compose")
def test_one_machine_needs_no_settings_and_publishes_on_loopback():
    (service,) = json.loads(compose("docker-compose.yml", {}).stdout)["services"].values()
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]
    assert [(volume["type"], volume["target"]) for volume in service["volumes"]] == [("volume", "/data")]


@needs("docker-compose")
def test_the_cluster_publishes_only_its_api_and_only_on_loopback():
    services = json.loads(compose("docker-compose.cluster.yml", SECRETS).stdout)["services"]
    ports = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert set(ports) == {("api", "127.0.0.1")}
    assert services["api"]["environment"] == services["worker"]["environment"]
    assert services["storage"]["environment"].items() <= services["api"]["environment"].items()


@needs("docker-compose")
def test_no_health_check_is_disabled_since_up_would_fail_to_wait_for_it():
    services = json.loads(compose("docker-compose.cluster.yml", SECRETS).stdout)["services"]
    assert not any(each.get("healthcheck", {}).get("disable") for each in services.values())
    assert services["worker"]["healthcheck"]["test"] == ["CMD", "classifyd", "check", "--worker"]


@needs("docker-compose")
@pytest.mark.parametrize("missing", SECRETS)
def test_the_cluster_has_no_default_secret(missing):
    done = compose("docker-compose.cluster.yml", SECRETS | {missing: ""})
    assert done.returncode != 0
    assert missing in done.stderr


def replay_image(root):
    """Runs the Dockerfile's steps with its folders moved under `root`. Returns the image's variables.

    The base image is this Python, and the step that creates the user is left out.
    """
    variables = clean_environment(PATH=f"{Path(sys.base_prefix, 'bin')}:{os.environ['PATH']}")
    variables.pop("PYTHONPATH", None)
    for keyword, text in instructions():
        for moved in ("/src", "/opt/classifyd", "/var/cache/classifyd", "/data"):
            text = text.replace(moved, f"{root}{moved}")
        if keyword == "WORKDIR":
            folder = Path(text)
            folder.mkdir()
        elif keyword == "ENV":
            variables |= dict(pair.split("=") for pair in text.replace("$PATH", variables["PATH"]).split())
        elif keyword == "COPY" and "--from" not in text:
            *sources, target = shlex.split(text)
            for source in (ROOT / name for name in sources):
                if source.is_dir():
                    shutil.copytree(source, folder / target, ignore=shutil.ignore_patterns("__pycache__"))
                else:
                    shutil.copy(source, folder / target)
        elif keyword == "RUN" and "useradd" not in text:
            subprocess.run(text, shell=True, check=True, cwd=folder, env=variables)
    shutil.rmtree(root / "src")
    return variables


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_images_steps_give_a_healthy_service_that_compiles_nothing(tmp_path):
    variables = replay_image(tmp_path) | {"CLASSIFYD_HOST": "127.0.0.1", "CLASSIFYD_NO_WARM_UP": "0"}
    cache = Path(variables["NUMBA_CACHE_DIR"])
    compiled = set(cache.rglob("*.nbc"))
    assert compiled
    assert list((tmp_path / "data").iterdir()) == [], "a new volume would start with the build's files"

    server = Server(tmp_path / "data", env=variables, command=tmp_path / "opt/classifyd/bin/classifyd")
    (health,) = [text.partition("CMD")[2] for keyword, text in instructions() if keyword == "HEALTHCHECK"]

    def health_status():
        environment = variables | {"CLASSIFYD_PORT": str(server.port)}
        return subprocess.run(json.loads(health), env=environment, capture_output=True).returncode

    with server:
        assert health_status() == 0
        table = {"rows": [[x] for x in range(20)], "labels": ["low"] * 10 + ["high"] * 10}
        assert server.post("/v1/classifiers/logistic/train", json=table).status_code == 201
        answer = server.post("/v1/models/logistic:1/predict", json={"rows": [[0], [19]]}).json()
        assert answer["predictions"] == ["low", "high"]
    assert health_status() == 1
    assert set(cache.rglob("*.nbc")) == compiled

"""The container files, checked without a Docker engine."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

from tests.cluster import BUCKET, S3, Daemon, find_program
from tests.server import Server, clean_environment, free_port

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
    assert services["seaweedfs"]["environment"].items() <= services["api"]["environment"].items()


@needs("docker-compose")
def test_the_clusters_journals_outlive_its_api_containers():
    api = json.loads(compose("docker-compose.cluster.yml", SECRETS).stdout)["services"]["api"]
    assert [(volume["source"], volume["target"]) for volume in api["volumes"]] == [("journals", "/data")]
    assert api["stop_grace_period"] == "1m0s"


class ComposedStorage(S3):
    """SeaweedFS with the compose file's options, on ports and in a folder of the test's."""

    def __init__(self, options):
        super().__init__()
        self.options = [re.sub("=/(data|tmp)", f"={self.folder}", option) for option in options]

    def command(self):
        return [*super().command(), *self.options[1:]]  # of two equal options, the later counts


class Gateway(Daemon):
    """nginx with the compose file's configuration, on loopback."""

    stop_signal = signal.SIGTERM

    def __init__(self, configuration, sockets):
        super().__init__("nginx")
        self.url = f"http://127.0.0.1:{free_port()}"
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        own_folders = "".join(f"{kind}_temp_path {self.folder}/{kind};" for kind in kinds)
        for old, new in {
            "$$": "$",
            "listen 8333": f"listen {self.url.removeprefix('http://')}",
            "/sockets": str(sockets),
            "http {": "http {" + own_folders,
        }.items():
            configuration = configuration.replace(old, new)
        (self.folder / "nginx.conf").write_text(configuration)

    def command(self):
        settings = f"daemon off; pid {self.folder}/pid;"
        return [self.program, "-e", "stderr", "-c", self.folder / "nginx.conf", "-g", settings]

    def answers(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=5).ok


@pytest.mark.cluster
@needs("docker-compose")
@needs("nginx")
def test_the_clusters_storage_is_reached_only_by_s3_calls_with_a_key():
    cluster = json.loads(compose("docker-compose.cluster.yml", SECRETS).stdout)
    seaweedfs = cluster["services"]["seaweedfs"]
    assert seaweedfs["network_mode"] == "none"
    assert not any("0.0.0.0" in option for option in seaweedfs["command"])
    with (
        ComposedStorage(seaweedfs["command"]) as storage,
        Gateway(cluster["configs"]["gateway"]["content"], storage.folder) as gateway,
    ):
        sockets = psutil.Process(storage.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

        storage.environment["AWS_ENDPOINT_URL"] = gateway.url
        client = storage.client()
        content = os.urandom(12 << 20)  # several parts
        client.put("models/a b:1", content)
        assert client.get("models/a b:1").bytes() == content
        assert [each["size"] for each in client.list("models").collect()] == [len(content)]
        assert requests.get(f"{gateway.url}/{BUCKET}/ready", timeout=5).status_code == 403
        assert requests.put(f"{gateway.url}/{BUCKET}/new", b"x", timeout=5).status_code == 403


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

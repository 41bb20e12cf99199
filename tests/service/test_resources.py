"""Settings, and what the service makes of a container's limits."""

import click
import pytest

from service import resources
from service.settings import MB, Settings


@pytest.fixture
def container(tmp_path, monkeypatch):
    def limit(file, content, cores):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(f"{content}\n")
        monkeypatch.setattr(resources.joblib, "cpu_count", lambda: cores)

    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "memory_mb", resources.memory_mb.__wrapped__)
    return limit


@pytest.mark.parametrize("file", ["memory.max", "memory/memory.limit_in_bytes"])
@pytest.mark.parametrize(("megabytes", "cores", "workers"), [(768, 64, 1), (1024, 64, 2), (2048, 1, 1)])
def test_workers_threads_and_memory_follow_a_containers_limits(container, file, megabytes, cores, workers):
    container(file, megabytes * MB, cores)
    settings = Settings()
    assert resources.web_workers(settings) == workers
    assert resources.compilers() == (megabytes > 1024)
    assert resources.threads(settings) == cores
    assert megabytes / 3 < resources.job_memory_mb(settings) < megabytes - 250 - 100 * workers
    assert workers * resources.model_cache_mb(settings) <= megabytes / 4


def test_what_the_operator_sets_wins(container):
    container("memory.max", 768 * MB, 1)
    settings = Settings(workers=3, threads=5, job_memory_mb=900, model_cache_mb=700)
    asked = resources.web_workers, resources.threads, resources.job_memory_mb, resources.model_cache_mb
    assert [each(settings) for each in asked] == [3, 5, 900, 700]


def test_a_container_without_a_limit_has_the_machines_memory(container):
    container("memory.max", "max", 2)
    assert resources.memory_mb() == resources.psutil.virtual_memory().total // MB


def test_the_link_that_kubernetes_sets_for_a_service_is_not_taken_for_a_port():
    assert Settings.from_environment({"CLASSIFYD_PORT": "tcp://10.0.0.1:9000"}).port == 8000


def test_a_bad_variable_is_named_unless_a_flag_takes_its_place():
    assert Settings.from_environment({"CLASSIFYD_PORT": "http"}, port=81).port == 81
    with pytest.raises(click.UsageError, match="CLASSIFYD_PORT"):
        Settings.from_environment({"CLASSIFYD_PORT": "http"})

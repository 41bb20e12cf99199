"""Compiled code is never stale, and is compiled in advance once."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grimp
import pytest

from models.numerics.runtime import code_cache
from models.numerics.runtime.clock import clock
from models.numerics.runtime.code_cache import MODELS
from service import compile_cache

CALLER = """
from models.middle import (
    step,
)
from models.numerics.runtime.compiling import compiled

@compiled
def kernel():
    return step()

print(kernel(), sum(kernel.stats.cache_hits.values()))
"""
MIDDLE = """
from models import constants
from models.numerics.runtime.subroutines import subroutine

@subroutine
def step():
    return constants.VALUE
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.slow
def test_a_lasting_cache_never_runs_the_old_code_of_a_file_that_a_kernel_imports(tmp_path, cache):
    shutil.copytree(MODELS / "numerics/runtime", tmp_path / "models/numerics/runtime")
    for name, text in (("__init__", ""), ("caller", CALLER), ("middle", MIDDLE)):
        (tmp_path / f"models/{name}.py").write_text(text)

    def result_and_hits(value):
        (tmp_path / "models/constants.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-B", "-c", "import models.caller"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [result_and_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_the_key_finds_every_import_that_an_import_linter_finds():
    def source_of(module):
        stem = MODELS.parent.joinpath(*module.split("."))
        return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")

    graph = grimp.build_graph("models", cache_dir=None)
    for module in graph.modules:
        imported = set(map(source_of, graph.find_modules_directly_imported_by(module)))
        assert imported <= code_cache.imported_files(source_of(module)), module


def test_the_cache_is_filled_once_for_each_processor_and_a_failure_is_tried_again(cache, monkeypatch):
    outcomes = [False, True, True]
    monkeypatch.setattr(compile_cache, "_run_compilers", lambda _count: outcomes.pop(0))
    assert not compile_cache.fill(1)
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda _: compile_cache.fill(1), range(3)))
    assert outcomes == [True]
    monkeypatch.setattr(compile_cache, "_processor", lambda: ["another"])
    assert compile_cache.fill(1) and not outcomes


def test_only_old_code_of_other_sources_is_removed(cache, monkeypatch):
    current = code_cache.folder_name(MODELS / "errors.py")
    for name in (current, f"old-{'0' * 20}", "unrelated"):
        (cache / name).mkdir(parents=True)
        os.utime(cache / name, (0, 0))
    (cache / f"recent-{'0' * 20}").mkdir()
    compile_cache._remove_old_code(keep={current})
    assert {path.name for path in cache.iterdir()} == {current, f"recent-{'0' * 20}", "unrelated"}


def test_a_read_only_cache_is_copied_to_the_data_folder(cache, tmp_path, monkeypatch):
    (cache / f"module-{'0' * 20}").mkdir(parents=True)
    (cache / f"module-{'0' * 20}/kernel.nbc").write_text("code")
    compile_cache.make_writable(tmp_path / "data")
    assert code_cache.cache_root() == cache and not (tmp_path / "data").exists()
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    compile_cache.make_writable(tmp_path / "data")
    assert code_cache.cache_root() == tmp_path / "data/compiled"
    assert [path.read_text() for path in code_cache.cache_root().glob("*/*")] == ["code"]


def test_the_clock_of_time_budgets_stands_still_while_any_thread_compiles():
    with clock.stopped():
        before = clock.now()
        with clock.stopped():
            time.sleep(0.01)
        time.sleep(0.01)
        assert clock.now() == before
    assert before < clock.now() <= time.monotonic() - 0.02


def test_a_process_waits_for_another_that_compiles_the_same_function(cache):
    program = "from models.numerics.runtime.code_cache import *\nprint(flush=True)\n"
    program += "with compiling_turn(cache_root): pass"
    with code_cache.compiling_turn(code_cache.cache_root):
        other = subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE)
        other.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            other.wait(0.3)
    assert other.wait(60) == 0

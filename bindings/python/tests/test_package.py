"""The installed package as a whole, and its manual."""

import doctest
import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import pytest

import streamdex

ROOT = Path(__file__).parents[3]


def test_the_manual_s_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert failed == 0
    assert attempted > 30


def test_the_installed_copy_is_typed_and_carries_the_library() -> None:
    distribution = importlib.metadata.distribution("streamdex")
    assert distribution.locate_file("streamdex/__init__.py") == Path(streamdex.__file__)
    files = distribution.files or []
    assert "py.typed" in {file.name for file in files}
    assert {".so", ".dylib", ".dll"} & {file.suffix for file in files}
    assert streamdex.__version__ == distribution.version


def test_it_exports_only_what_it_lists() -> None:
    assert [name for name in dir(streamdex) if not name.startswith("_")] == streamdex.__all__


def test_a_type_checker_follows_keys_and_values(tmp_path: Path) -> None:
    program = """
from typing_extensions import assert_type
from datetime import timedelta
from streamdex import OrderedIndex, Rules, Window

assert_type(OrderedIndex().range(1, 2).sum(), int)
assert_type(OrderedIndex(key_type="uint64").first(), tuple[int, int] | None)
with OrderedIndex(key_type=str, value_type=float) as index:
    assert_type(list(index.prefix("a").items()), list[tuple[str, float]])
assert_type(Window(10, 5, value_type=float).range().stats().sum, float)
by_name = Window(timedelta(hours=1), timedelta(minutes=1), key_type=str)
assert_type(Window(10, 5).range(0.5, 1e30, first=2.5).sum(), int)
assert_type(by_name.top(3), list[tuple[str, float]])
assert_type(by_name["a"].max(), int | None)
assert_type(Rules("x REAL").match({"x": 1}), list[int])
"""
    command = [sys.executable, "-m", "mypy", "--strict", "-c", program]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_stubs_agree_with_the_module(tmp_path: Path) -> None:
    command = [sys.executable, "-m", "mypy.stubtest", "streamdex._native"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_it_imports_no_library_of_frames_and_pandas_needs_no_pyarrow() -> None:
    program = """
import sys
from streamdex import Rules
rules = Rules("s TEXT, n INTEGER")
rules.insert(1, "s IS NULL AND n = 9007199254740993")
assert rules.match_batch({"s": ["a", None], "n": [1, 2**53 + 1]}).rows.tolist() == [1]
assert not {"pandas", "polars", "pyarrow"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas as pd
columns = {"s": pd.Categorical(["a", None]), "n": pd.array([None, 2**53 + 1], "Int64")}
assert rules.match_batch(pd.DataFrame(columns)).rows.tolist() == [1]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_default_engines_come_first() -> None:
    assert streamdex.ordered_engines()[0] == "btree"
    assert streamdex.predicate_engines()[0] == "packed"


def test_a_plugin_becomes_an_engine(tmp_path: Path) -> None:
    source, plugin = ROOT / "bindings/c/plugins/ttree.c", tmp_path / "ttree.so"
    compiler = os.environ.get("CC", "cc").split()
    flags = ["-shared", "-fPIC", f"-I{ROOT / 'include'}"]
    subprocess.run([*compiler, *flags, "-o", plugin, source], check=True)
    name = streamdex.load_plugin(plugin)
    assert name in streamdex.ordered_engines()
    assert list(streamdex.OrderedIndex({2: 20, -1: 10}, engine=name).items()) == [(-1, 10), (2, 20)]


def test_a_missing_plugin_is_named(tmp_path: Path) -> None:
    with pytest.raises(OSError, match=r"absent\.so"):
        streamdex.load_plugin(tmp_path / "absent.so")

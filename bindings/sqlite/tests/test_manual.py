"""The examples in docs/sqlite.md print what it says."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[3] / "docs" / "sqlite.md").read_text()


def run(extension, language, command):
    examples = re.findall(rf"```{language}\n(.*?)```\n\n```output\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == PAGE.count(f"```{language}\n") > 0
    environment = {**os.environ, "LD_LIBRARY_PATH": str(Path(extension).parent)}
    for text, expected in examples:
        result = subprocess.run(
            command, input=text, env=environment, capture_output=True, text=True, check=False
        )
        errors = re.sub(r"(?m)^.*?near line \d+: ", "", result.stderr)
        assert result.stdout + errors == expected


def test_the_sql_examples(extension, path):
    run(extension, "sql", ["sqlite3", "-cmd", ".load streamdex_sqlite", path])


def test_the_python_example(extension):
    run(extension, "python", [sys.executable, "-"])

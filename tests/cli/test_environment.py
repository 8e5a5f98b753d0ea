"""The real process, in the surroundings that users put it in."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from stipule import UsageError
from stipule.files import write_file

STIPULE = [sys.executable, "-m", "stipule"]


def run(folder, *arguments, env=None, **options):
    return subprocess.run([*STIPULE, *arguments], cwd=folder, env=os.environ | (env or {}), **options)


@pytest.mark.parametrize(
    "arguments", [("check", "--no-base"), ("list",), ("rule",), ("compile", "query_order_v1", "-t", "openai")]
)
def test_a_closed_pipe_ends_quietly(repository, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(repository.path, *arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 141
    assert b"Error" not in done.stderr


def test_ctrl_c_leaves_no_half_written_file(repository, tmp_path):
    command = [*STIPULE, "validate", "query_order_v1", "-", "--failures", tmp_path / "failures.jsonl"]
    with subprocess.Popen(command, cwd=repository.path, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b'{"a": 1}\n' * 30_000)  # More than a pipe holds, so it has begun to read.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]  # This closes the pipe, as a writer does on Ctrl-C.
    assert (process.returncode, errors.strip()) == (130, b"interrupted")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "locale", [{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}]
)
def test_spaces_accents_and_a_locale_that_is_not_utf_8(project, locale):
    for values in ("[Việt, b]", "[b]"):
        if (project.path / "dự án").exists():
            project.commit()
        project.write("dự án/schemas/đơn hàng_v1.yaml", "$ref: _phần chung.yaml#/$defs/a")
        project.write("dự án/schemas/_phần chung.yaml", f"$defs: {{a: {{enum: {values}}}}}")
    done = run(project.path / "dự án", "check", env=locale, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert 'can no longer be "Việt"'.encode() in done.stdout
    assert "đơn hàng_v1".encode() in done.stdout


def test_a_folder_that_cannot_be_written_keeps_its_files(project, monkeypatch):
    def refuse(self, target):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    file = project.write("a.txt", "before")
    monkeypatch.setattr(Path, "replace", refuse)  # Permissions would not stop root.
    with pytest.raises(UsageError, match="Read-only file system"):
        write_file(file, "after", replace=True)
    assert [(each.name, each.read_text()) for each in project.path.iterdir()] == [("a.txt", "before")]


def test_a_large_project_gives_the_same_findings_on_one_core_or_many(project):
    project.write("registry/index.yaml", "version: 1\ntargets: [openai]")
    for number in range(210):
        project.write(f"schemas/c{number}.json", '{"type": "text"}' if number % 70 == 69 else '{"type": "string"}')
    arguments = ("check", "--no-base", "--output-format", "concise")
    many = run(project.path, *arguments, capture_output=True)
    one = run(
        project.path,
        *arguments,
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
    )
    assert many.stdout == one.stdout
    assert many.stdout.count(b"error[") == 210

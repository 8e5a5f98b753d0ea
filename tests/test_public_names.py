import re
import subprocess
import sys
from importlib import import_module

import pytest


@pytest.mark.parametrize("package", ["stipule", "stipule.tools", "stipule.testing"])
def test_every_public_name_exists_and_is_in_the_manual(repository, package):
    manual = "".join(page.read_text("utf-8") for page in repository.path.glob("docs/*.md"))
    module = import_module(package)
    assert all(getattr(module, name) for name in module.__all__)
    assert [name for name in module.__all__ if not re.search(rf"[`(, ]{name}\b", manual)] == []


def test_importing_the_package_loads_nothing_else():
    script = "import sys; before = set(sys.modules); import stipule; print(*sorted(set(sys.modules) - before))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["stipule"]

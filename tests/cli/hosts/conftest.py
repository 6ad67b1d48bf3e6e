import os
import subprocess

import pytest

from tests.support import needs


@pytest.fixture
def isolated(home):
    """Runs a command away from the project, with the test's home, almost no variables, and no network but loopback."""
    raise_loopback = [needs.program("sh"), "-c", '"$0" link set lo up && exec "$@"', needs.program("ip")]
    namespace = [needs.program("unshare"), "--map-root-user", "--net", *raise_loopback]
    if subprocess.run([*namespace, "true"], stdin=subprocess.DEVNULL, capture_output=True).returncode:
        needs.missing("this user may not make a network namespace")
    elsewhere = home / "elsewhere"
    elsewhere.mkdir()

    def output_of(*command, env=None):
        result = subprocess.run(
            [*namespace, *map(str, command)],
            cwd=elsewhere,
            env={"HOME": str(home), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=700,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output_of

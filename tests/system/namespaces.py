"""Command prefixes that give one program another view of the machine. Nothing else sees it."""

import shlex
import subprocess
from unittest import SkipTest


def unshared(*options):
    prefix = ["unshare", "--map-root-user", *options]
    if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode != 0:
        raise SkipTest(f"`{' '.join(prefix)}` is not allowed here")
    return prefix


def with_mounts(mounts):
    """Each folder takes the place of another."""
    steps = [shlex.join(["mount", "-n", "--bind", str(new), old]) for new, old in mounts.items()]
    return [*unshared("--mount"), "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]

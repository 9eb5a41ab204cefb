"""Command prefixes that give one program another view of the machine. Nothing else sees it."""

import subprocess
from unittest import SkipTest


def unshared(*options):
    prefix = ["unshare", "--map-root-user", *options]
    if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode != 0:
        raise SkipTest(f"`{' '.join(prefix)}` is not allowed here")
    return prefix


def with_mount(folder, mount_point):
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    return [*unshared("--mount"), "sh", "-c", script, "sh", folder, mount_point]

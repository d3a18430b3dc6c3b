"""Runs the real `heldout` executable as a user would."""

import json
import os
import subprocess

from support.places import HELDOUT


class Computer:
    """A user's own: an empty folder to work in, and no login yet."""

    def __init__(self, home):
        self.cwd, self.config = home / "work", home / "config" / "heldout"
        self.cwd.mkdir(parents=True)
        self.env = {key: value for key, value in os.environ.items() if "HELDOUT_" not in key}
        self.env |= {"XDG_CONFIG_HOME": str(self.config.parent), "TZ": "UTC", "PYTHONUTF8": "1"}

    def use(self, url, token):
        self.env |= {"HELDOUT_URL": url, "HELDOUT_TOKEN": token}

    def write(self, name, content):
        (self.cwd / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def start(self, *words, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([HELDOUT, *words], cwd=self.cwd, env=self.env | env, **pipes)

    def run(self, *words, status=0, typed="", **env):
        with self.start(*words, **env) as process:
            streams = process.communicate(typed.encode())
        out, err = (stream.decode(env.get("PYTHONIOENCODING", "utf-8")) for stream in streams)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(words, status, out, err)

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def refusal(self, *words, **options):
        """The one line that a command which cannot run prints."""
        done = self.run(*words, status=2, **options)
        (line,) = done.stderr.splitlines()
        assert not done.stdout
        return line

    def pull(self, slug="noisy-quadratic"):
        self.run("pull", slug)
        self.cwd /= slug

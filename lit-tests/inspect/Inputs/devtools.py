#!/usr/bin/env python3
"""Usage: devtools.py SNAPSHOT TYPE [PICTURE.png]

Loads a snapshot in the Memory panel of Chromium's DevTools, and selects an
object of a type, as a person would. Prints the rows of the two tables."""

import base64
import json
import os
import subprocess
import sys
import tempfile
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
--disable-background-networking --disable-component-update
--remote-debugging-pipe --window-size=1200,800""".split()

SCRIPT = r"""async (text, type) => {
  const all = (selector, root = document) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll('*')].filter(e => e.shadowRoot)
        .flatMap(e => all(selector, e.shadowRoot))];
  const pause = () => new Promise(done => setTimeout(done, 250));
  const until = async (what, find) => {
    for (let tries = 0; tries < 360; tries++, await pause())
      if (find()) return find();
    throw new Error(`DevTools never showed ${what}`);
  };
  const rows = () => all('tr.data-grid-data-grid-node.revealed');
  const words = row => [...row.cells].map(
      cell => cell.innerText.replace(/\s+/g, ' ').trim()).join(' | ');
  const click = row => {
    const box = row.cells[0].getBoundingClientRect();
    row.cells[0].dispatchEvent(new MouseEvent('mousedown',
        {bubbles: true, clientX: box.right - 5, clientY: box.top + 5}));
  };

  const input = await until('a file chooser', () => all('input[type=file]')[0]);
  const files = new DataTransfer();
  files.items.add(new File([text], 'test.heapsnapshot'));
  input.files = files.files;
  input.dispatchEvent(new Event('change'));

  const item = await until('the snapshot', () => all('[role=treeitem]').find(
      e => /test.*\d/s.test(e.textContent)));
  item.dispatchEvent(new MouseEvent('mousedown', {bubbles: true}));

  const group = await until(type, () => rows().find(r => words(r).startsWith(type)));
  const classes = rows().map(words);
  click(group);
  group.closest('.data-grid').dispatchEvent(
      new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
  click(await until('an object', () => rows().find(r => words(r).includes('@'))));
  const retainers = () => rows().filter(
      r => r.closest('.data-grid') != group.closest('.data-grid')).map(words);
  await until('a root', () => retainers().some(r => r.includes("'")));
  return ['classes:', ...classes, 'retainers:', ...retainers()].join('\n');
}"""


class Browser:
    """Speaks the DevTools protocol on descriptors 3 and 4."""

    def __init__(self, profile: str) -> None:
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", "chromium"]
            + [*FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.session: dict[str, str] = {}
        self.unread = b""

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.process.stdout.fileno(), 1 << 20)
                assert more, "Chromium has ended"
                self.unread += more
            message, _, self.unread = self.unread.partition(b"\0")
            reply = json.loads(message)
            if "id" in reply:
                assert "result" in reply and "exceptionDetails" not in reply["result"], reply
                return reply["result"]


def main(snapshot: str, type_name: str, picture: str = "") -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            target = browser.call("Target.createTarget", url="about:blank")
            browser.session = browser.call("Target.attachToTarget", flatten=True, **target)
            browser.call(
                "Page.navigate", url="devtools://devtools/bundled/js_app.html?panel=heap-profiler"
            )
            with open(snapshot, encoding="ascii") as file:
                arguments = json.dumps([file.read(), type_name])
            try:
                shown = browser.call(
                    "Runtime.evaluate", expression=f"({SCRIPT})(...{arguments})", awaitPromise=True
                )
                print(shown["result"]["value"])
            finally:
                if picture:
                    with open(picture, "wb") as out:
                        out.write(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
        finally:
            browser.process.terminate()
            browser.process.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A Hugging Face hub on the loopback interface, which serves one folder as one model."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from treegloss.parser.encoder import DEFAULT_ENCODER


class Hub(ThreadingHTTPServer):
    """``downloads`` has each file that was sent, with its revision and the byte from which it was."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.name, self.url = folder, DEFAULT_ENCODER, f"http://127.0.0.1:{self.server_port}"
        self.asked, self.downloads, self.is_down, self.is_damaging = 0, [], False, False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, (name, _, rest) = self.server, self.path[1:].partition("/resolve/")
        self.revision, self.filename = rest.split("/")
        hub.asked += 1
        if hub.is_down:
            return self._answer(403)
        if name != hub.name:
            return self._answer(404, {"X-Error-Code": "RepoNotFound"})
        if not (path := hub.folder / self.filename).exists():
            return self._answer(404, {"X-Error-Code": "EntryNotFound"})
        data, start = path.read_bytes(), int(self.headers.get("Range", "bytes=0-")[6:-1])
        in_git = hashlib.sha1(b"blob %d\0" % len(data) + data)
        checksum = hashlib.sha256(data) if path.suffix == ".safetensors" else in_git
        headers = {"ETag": f'"{checksum.hexdigest()}"', "X-Repo-Commit": "c" * 40}
        self._answer(206 if start else 200, headers | {"Content-Length": len(data) - start})
        return start, data[start:]

    def do_GET(self):
        if found := self.do_HEAD():
            hub, (start, data), is_weights = self.server, found, self.filename == "model.safetensors"
            hub.downloads.append((self.filename, self.revision, start))
            self.wfile.write(data[::-1] if is_weights and hub.is_damaging else data)

    def _answer(self, status, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass

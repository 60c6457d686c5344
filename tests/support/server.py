"""A real ``treegloss serve``, and a client for it."""

import io
import json
import os
import signal
import subprocess
import sys
import urllib.request
from http.cookiejar import CookieJar
from urllib.error import HTTPError

from tests.support import PASSWORD, sites
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.site import Site
from treegloss.settings import Settings


class Server:
    def __init__(self, folder, **settings):
        self.folder, self.port, self.log = folder / "data", 0, folder / "server.log"
        sites.configure(self.folder, **{"workers": 2, "keep_backups": 0, **settings})
        # The tests share the server's database but not its cache or queue, so their jobs are their own.
        self.site = site = Site.open(self.folder)
        site.cache.folder = folder / "tests"
        site.jobs = site.services[Runner] = Runner(site.db, site.cache.scratch(), Settings(), site.services)

    def start(self):
        """Returns once it serves."""
        command = [sys.executable, "-m", "treegloss", "serve", "--data", self.folder]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port)], stdout=subprocess.PIPE, stderr=log, text=True
            )
        greeting = self.process.stdout.readline()
        assert "http://" in greeting, self.log.read_text()
        self.url = greeting.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        assert Client(self.url).get("/healthz") == (200, {"status": "ok"})
        return self

    def stop(self, kill=False):
        os.kill(self.process.pid, signal.SIGKILL if kill else signal.SIGTERM)
        self.process.wait(30)
        self.process.stdout.close()

    def restart(self, kill=False):
        self.stop(kill)
        self.start()

    def make_project(self, **arguments):
        return sites.make_project(self.site, **arguments)

    def make_glossing(self, **arguments):
        return sites.make_glossing(self.site, **arguments)

    def client(self, name):
        return Client(self.url).sign_in(name)


class Client:
    """Every request is a new connection, and so may reach any worker. Answers are (status, JSON)."""

    def __init__(self, url, tls=None):
        self.url, self.cookies, self.csrf = url, CookieJar(), ""
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(self.cookies)
        self._opener = urllib.request.build_opener(*handlers, urllib.request.HTTPSHandler(context=tls))

    def sign_in(self, name, password=PASSWORD):
        self.csrf = self.get("/api/session")[1]["csrf"]
        status, answer = self.post("/api/session", {"name": name, "password": password})
        assert status == 200, answer
        self.csrf = answer["csrf"]
        return self

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, body=None):
        return self.send("POST", path, body or {})

    def upload(self, path, name, content, **fields):
        boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(content), name), **fields})
        return self.send("POST", path, body, f"multipart/form-data; boundary={boundary}")

    def send(self, method, path, body=None, type="application/json"):
        headers = {"X-CSRFToken": self.csrf, "Content-Type": type}
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        try:
            response = self._opener.open(request, timeout=120)
        except HTTPError as error:
            response = error
        with response:
            content = response.read()
        return response.status, json.loads(
            content
        ) if response.headers.get_content_type() == "application/json" else content

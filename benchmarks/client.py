"""An HTTP client that costs little, because it shares the cores with the server."""

import http.client
import json
from urllib.parse import urlsplit

from benchmarks.solutions import varied

SLUG = "noisy-quadratic"


class Client:
    def __init__(self, server, token):
        self._connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=600)
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

    def _request(self, method, path, body=None):
        try:
            self._connection.request(method, path, body, self._headers)
            response = self._connection.getresponse()
        except ConnectionError:  # the server closes a connection that has been idle
            self._connection.close()
            self._connection.request(method, path, body, self._headers)
            response = self._connection.getresponse()
        content = response.read()
        assert response.status == 200, (path, response.status, content[:500])
        return content

    def get(self, path):
        return self._request("GET", path)

    def submit(self, code, slug=SLUG, kind="submissions", **options):
        body = json.dumps({"code": varied(code), **options}).encode()
        view = json.loads(self._request("POST", f"/api/v1/challenges/{slug}/{kind}?wait=300", body))
        assert view["score"] > 0.5, view
        return view

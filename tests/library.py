"""A library's server, on this computer's loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

CONTEXT = "http://iiif.io/api/presentation/{}/context.json"


class Library(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        """By path: bytes, JSON, or a list of answers in turn. A tuple is a status and headers."""
        self.asked = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.files.get(self.path, (404, {}))
        answer = answer.pop(0) if isinstance(answer, list) else answer
        status, headers = answer if isinstance(answer, tuple) else (200, {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        if status == 200:
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass


def manifest(*images, title="Letter", **fields):
    """Of version 3. An image is its address, or its whole body."""
    bodies = [
        {"id": image, "type": "Image"} if isinstance(image, str) else image for image in images
    ]
    return {
        "@context": CONTEXT.format(3),
        "type": "Manifest",
        "label": {"en": [title]},
        "metadata": [{"label": {"en": [k]}, "value": {"none": [v]}} for k, v in fields.items()],
        "items": [
            {
                "type": "Canvas",
                "label": {"none": [f"f. {n}"]},
                "items": [{"items": [{"body": body}]}],
            }
            for n, body in enumerate(bodies, 1)
        ],
    }

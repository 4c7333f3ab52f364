import threading
import time

import httpx
import pytest

from hwr.server.serving import Server
from tests.letters import write_scan
from tests.server.office import Office


def until(condition, seconds=180):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.05)
    return value


class Client(httpx.Client):
    def __init__(self, url):
        address, self.token = url.split("/?token=")
        headers = {"Authorization": f"Bearer {self.token}"}
        super().__init__(
            base_url=f"{address}/api/v1", headers=headers, timeout=180, trust_env=False
        )
        self.url = url

    def collection(self):
        return self.get("collection").json()

    def settle(self):
        until(lambda: (now := self.collection())["is_listed"] and not now["waiting"])

    def page(self, number=0):
        self.settle()
        page = self.get(f"pages/{self.get('pages').json()['pages'][number]['id']}").json()
        return page | {"lines": [line for region in page["regions"] for line in region["lines"]]}

    def type(self, page, number, text, **more):
        line = page["lines"][number]
        edit = {"version": line["version"], "text": text, **more}
        return self.put(f"pages/{page['id']}/lines/{line['id']}", json=edit)

    def edit(self, page, **edit):
        return self.patch(f"pages/{page['id']}", json={"version": page["version"], **edit})

    def texts(self, number=0):
        return [line["text"] for line in self.page(number)["lines"]]

    def add(self, name, content):
        return self.post("files", params={"name": name}, content=content)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "letters").mkdir()
    return tmp_path / "letters"


@pytest.fixture
def serve(folder):
    """Starts a server, and stops the one before it."""
    running = []

    def stop():
        for server, thread, client in running:
            client.close()
            server.stop()
            thread.join()
        running.clear()

    def start(port=0):
        stop()
        server = Server(folder, port=port)
        thread = threading.Thread(target=server.run)
        running.append((server, thread, Client(server.url)))
        thread.start()
        return running[0][2]

    start.stop = stop
    yield start
    stop()


@pytest.fixture
def client(folder, serve):
    """Of a folder with one scan."""
    write_scan(folder / "letter.png")
    return serve()


@pytest.fixture
def office(folder):
    return Office(folder)

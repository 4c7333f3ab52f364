import pytest

from hwr.asking.address import Address
from tests.chat_server import chat_server, failed, said
from tests.server.conftest import until


@pytest.fixture(autouse=True)
def own_settings(asking, monkeypatch):
    monkeypatch.setattr("hwr.server.asking_routes._file", lambda: asking / "reader.json")


def ask(client, server, pages="all", **more):
    return client.post("asking", json={"url": server.url, "model": "seer", "pages": pages, **more})


def outcome(client):
    return until(lambda: (now := client.get("asking").json())["state"] != "running" and now)


def authors(client):
    return [line["author"]["name"] for line in client.page()["lines"]]


def operate(client, **operation):
    page = client.page()
    body = {"version": page["version"], "operation": operation}
    return client.post(f"pages/{page['id']}/operations", json=body)


def test_a_model_s_text_spares_typed_lines_and_can_be_undone(client):
    texts, before = client.texts(), authors(client)
    assert client.type(client.page(), 0, "typed by Ada", person="Ada").is_success
    with chat_server(said("\n".join(texts))) as server:
        ask(client, server).raise_for_status()
        assert outcome(client)["checked"] == 1
    assert outcome(client)["last_change"] == {"page": client.page()["id"], "revision": 3}
    assert client.texts() == ["typed by Ada", *texts[1:]]
    assert set(authors(client)[1:]) == {"seer"} and client.collection()["checked"] == 1
    assert client.get("reader").json() == {"url": server.url, "model": "seer"}
    operate(client, op="undo", first=3, last=3).raise_for_status()
    assert authors(client)[1:] == before[1:]


def test_no_more_scans_leave_than_were_agreed_to(client, monkeypatch, folder):
    monkeypatch.setattr(Address, "is_at_home", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    texts = client.texts()
    with chat_server(failed(401, "sk-secret is wrong")) as server:
        question = {"url": server.url, "model": "seer", "pages": "all"}
        shipment = client.post("asking/shipment", json=question)
        assert (shipment.json()["scans"], shipment.json()["host"]) == (1, "127.0.0.1")
        assert ask(client, server).status_code == 409 and not server.requests
        ask(client, server, agreed=1).raise_for_status()
        [remark] = outcome(client)["remarks"]
    assert "wants a valid key" in remark and "sk-secret" not in remark + shipment.text
    assert client.texts() == texts and remark.endswith("The page is as it was")


def test_a_pasted_transcript_may_be_a_model_s(client):
    texts = client.texts()
    refusal = operate(client, op="check_transcript", text="I'm sorry, I can't.", by="seer")
    assert "None of this text" in refusal.json()["detail"]
    operate(client, op="check_transcript", text="\n".join(texts), by="seer").raise_for_status()
    assert set(authors(client)) == {"seer"} and client.collection()["checked"] == 0


def test_a_lesson_goes_on_to_teaching(client):
    with chat_server(said("\n".join(client.texts()))) as server:
        ask(client, server, "lesson").raise_for_status()
        assert outcome(client)["is_teaching"]
    ended = until(lambda: (now := client.collection()["teaching"])["state"] != "running" and now)
    assert f"confirms only {len(client.texts())} lines of seer" in ended["message"]

import keyring
import pytest

from hwr import InputError
from hwr.asking.address import Address
from hwr.asking.chat import Answer, Chat, NoAnswerError
from tests.chat_server import chat_server, failed, said

pytestmark = pytest.mark.usefixtures("asking")


def chat_with(server):
    return Chat(Address.parse(server.url, "seer"))


@pytest.mark.parametrize(
    "first", [failed(429, Retry_After="0"), failed(503), said(""), said(None), "silence"]
)
def test_what_may_pass_is_tried_again(first, monkeypatch):
    monkeypatch.setattr("hwr.asking.chat.SECONDS_TO_ANSWER", 0.3 if first == "silence" else 60)
    with chat_server(first, said("Dear Sir")) as server:
        assert chat_with(server).ask(b"") == Answer("Dear Sir")
    path, headers, body = server.requests[1]
    assert (path, body["model"]) == ("/v1/chat/completions", "seer")
    assert headers["Authorization"] == "Bearer sk-secret"


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (failed(429, "slow down"), "429: slow down", 4),
        (failed(429, "quota", Retry_After="86400"), "429: quota", 1),
        (said(" "), "empty answer", 2),
        (failed(401, "Incorrect key sk-sec***"), "wants a valid key", 1),
        (failed(404, "no model for sk-secret"), "404: no model for …", 1),
        (failed(307, Location="/elsewhere"), "307", 1),
        ((200, ["a page"], {}), "not as a chat server does", 1),
    ],
)
def test_a_failure_is_named_without_the_key(reply, cause, attempts):
    with chat_server(reply) as server, pytest.raises(NoAnswerError, match=cause) as caught:
        chat_with(server).ask(b"")
    assert len(server.requests) == attempts and "sk-" not in str(caught.value)


def test_a_server_that_keeps_failing_is_left_alone():
    with chat_server(failed(404)) as server:
        chat = chat_with(server)
        for _ in range(5):
            with pytest.raises(NoAnswerError, match="404"):
                chat.ask(b"")
    assert len(server.requests) == 3


def test_a_reasoning_model_gets_the_limit_that_it_knows():
    with chat_server(failed(400, "Use 'max_completion_tokens'"), said("Dear", "length")) as server:
        assert chat_with(server).ask(b"") == Answer("Dear", is_cut_off=True)
    assert set(server.requests[1][2]) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("given", "url", "is_at_home"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1", True),
        (" http://[::1]:8080/v1/ ", "http://[::1]:8080/v1", True),
        ("https://a.example/beta/chat/completions", "https://a.example/beta", False),
        ("http://localhost.example/v1", "http://localhost.example/v1", False),
        ("http://192.0.2.7/v1", "http://192.0.2.7/v1", False),
    ],
)
def test_addresses(given, url, is_at_home):
    address = Address.parse(given, "seer")
    assert (address.url, address.is_at_home) == (url, is_at_home)


@pytest.mark.parametrize(
    "url", ["sk-1", "localhost:80", "https://a.example?key=sk-1", "https://me:sk-1@a.example"]
)
def test_an_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as caught:
        Address.parse(url, "seer")
    assert "sk-1" not in str(caught.value)


def test_the_keyring_has_a_key_for_each_server(monkeypatch):
    monkeypatch.delenv("HWR_READER_KEY")
    monkeypatch.setattr(
        keyring, "get_password", lambda *name: {("hwr", "a.example"): "k"}.get(name)
    )
    assert [Address(f"https://{name}.example", "seer").key() for name in "ab"] == ["k", ""]

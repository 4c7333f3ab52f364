import pytest

from tests.letters import write_layout, write_scan
from tests.rendering import sentences
from tests.server.conftest import until

pytest.importorskip("torch")

# No model reads this hand untaught: it writes k for e and e for k.
CIPHER = str.maketrans("ek", "ke")


@pytest.fixture
def client(folder, serve):
    for number in range(3):
        texts = sentences(12, number)
        write_layout(folder / f"{number}.xml", [text.translate(CIPHER) for text in texts], texts)
    write_scan(folder / "new.png", ["The queen left the keys".translate(CIPHER)] * 3)
    client = serve()
    until(lambda: client.collection()["checked"] == 36)
    return client


def test_teaching_resumes_reads_again_and_can_be_undone(client, serve):
    assert "queen" not in client.texts(3)[0]
    assert client.post("teaching").json()["state"] == "running"
    assert client.post("teaching").status_code == 409
    client = serve()
    until(lambda: client.collection()["teaching"]["state"] in ("finished", "failed"), 900)
    collection = client.collection()
    *_, taught = collection["models"]
    assert collection["teaching"]["message"] == "" and collection["model"] == taught["name"]
    comparison = taught["comparison"]
    assert comparison["after"] < comparison["before"] / 2
    assert comparison["low"] <= comparison["after"] < comparison["high"]
    # A third of all lines are too many to leave unlearned.
    assert [comparison[n] for n in ("heldout_pages", "heldout_lines", "training_lines")] == [
        1,
        12,
        36,
    ]
    assert client.texts(3)[0] == "The queen left the keys" and client.texts(0) == sentences(12, 0)
    client.patch("collection", json={"model": comparison["earlier_model"]})
    assert "queen" not in client.texts(3)[0]


def test_cancelled_teaching_does_not_come_back(client, serve):
    client.post("teaching")
    assert client.delete("teaching").json()["state"] == "idle"
    assert serve().collection()["teaching"]["state"] == "idle"


def test_too_few_lines_are_refused_with_the_number(serve):
    assert "needs 20 checked lines" in serve().post("teaching").json()["detail"]

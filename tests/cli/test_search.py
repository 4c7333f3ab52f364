import json

from hwr.cli import main
from tests.rendering import write_manifest


def test_index_and_search(tmp_path, capsys):
    manifest = write_manifest(tmp_path, ["The captain found a letter", "We kept the blue book"])
    index = str(tmp_path / "index")
    assert main(["search", index, "captain"]) == 2
    assert main(["index", str(tmp_path / "missing.png"), "-o", index]) == 2
    assert not (tmp_path / "index").exists()
    (tmp_path / "lines-0001.png").write_bytes(b"damaged")
    assert main(["index", str(manifest), "-o", index]) == 1
    assert "Pages added: 1." in capsys.readouterr().out

    assert main(["search", index, "capt", "--prefix", "--limit", "1"]) == 0
    probability, text, line, box, _ = capsys.readouterr().out.split("\t")
    assert float(probability) > 0.5 and (text, line) == ("captain", "lines-0000.png")
    assert main(["search", index, "captain", "--json", "--limit", "1"]) == 0
    [part] = json.loads(capsys.readouterr().out)["parts"]
    assert ",".join(map(str, part["box"])) == box
    assert main(["search", index, "captain", "--min-probability", "nan"]) == 2

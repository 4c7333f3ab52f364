import io
import json

import pytest
from openpyxl import load_workbook

from tests.letters import write_scan
from tests.registers import COLUMNS, WIDTHS, births, write_register
from tests.server.conftest import until

FORM = {
    "page_height": 1150,
    "columns": [column | {"width": width} for column, width in zip(COLUMNS, WIDTHS, strict=True)],
}


@pytest.fixture
def client(folder, serve):
    write_register(folder / "births" / "1.png", births(6), scale=0.7)
    write_scan(folder / "births" / "2.png")
    client = serve()
    client.settle()
    return client


def use_form(client, part="births/"):
    assert client.put("forms/births", json=FORM).status_code == 204
    assert client.put("form-uses", json={"part": part, "name": "births"}).status_code == 204


def apply(client, page, **operation):
    body = {"version": page["version"], "operation": operation}
    return client.post(f"pages/{page['id']}/operations", json=body)


def write(client, page, place, text, was=None):
    [table] = page["tables"]
    was = text_at(page, place) if was is None else was
    cells, shape = [{"place": place, "text": text, "was": was}], [len(table["corners"]) - 1, 3]
    page = page | {"version": None}
    return apply(client, page, op="write_cells", table=table["id"], shape=shape, cells=cells)


def text_at(page, place):
    return next(c["text"] for c in page["tables"][0]["cells"] if (c["row"], c["column"]) == place)


def test_a_form_is_fitted_to_its_pages_and_to_those_that_come_later(client, folder, serve):
    page = client.page()
    guess = client.get(f"pages/{page['id']}/form").json()["guess"]
    assert [column["kind"] for column in guess] == ["number", "name", "date"]
    write(client, page, (1, 1), "Bacon Ada")
    use_form(client)
    assert client.page()["tables"][0]["names"] == ["No", "Name", "Born"]
    assert text_at(client.page(), (1, 1)) == "Bacon Ada"
    [misfit] = client.get(f"pages/{page['id']}/form").json()["misfits"]
    assert misfit["page"]["misfit"] == misfit["reason"]
    assert misfit["page"]["name"] == "births/2.png" and misfit["reason"] == client.page(1)["misfit"]

    serve.stop()
    write_register(folder / "births" / "3.png", births(6, 7), scale=0.7, shift=70)
    write_register(folder / "deaths.png", births(6, 13), scale=0.7)
    client = serve()
    assert [client.page(n)["tables"][0]["names"][0] for n in (2, 3)] == ["No", ""]
    assert client.get(f"pages/{page['id']}/revisions").json()[0]["label"] == "Fitted the form"
    assert len(client.get(f"pages/{page['id']}/revisions").json()) < 5
    book = load_workbook(io.BytesIO(client.get("export", params={"format": "xlsx"}).content))
    assert book.sheetnames == ["Records", "Other tables", "Other text"]
    assert [row[0] for row in book["Records"].values] == ["No", *range(101, 113)]

    renamed = json.loads((path := folder / "births.form.json").read_text())
    renamed["columns"][0]["name"] = "Number"
    path.write_text(json.dumps(renamed))
    until(lambda: client.page()["tables"][0]["names"][0] == "Number")
    path.write_text("{")
    until(lambda: any("births.form.json" in text for text in client.collection()["problems"]))


def test_cells_are_written_mended_and_put_back(client):
    use_form(client, "")
    page = client.page()
    [table] = page["tables"]
    assert text_at(write(client, page, (2, 2), "never").json(), (2, 2)) == "never"
    assert write(client, page, (2, 2), "another tab's").status_code == 409
    [cell] = [c for c in client.page()["tables"][0]["cells"] if c["text"] == "never"]
    assert (cell["doubt"], cell["checked"]) == ("is not a date", True)
    worst = client.get("cells").json()
    assert len(worst) == 12 and cell not in [own["cell"] for own in worst]
    trust = [0 if own["cell"]["doubt"] else own["cell"]["confidence"] for own in worst]
    assert trust == pytest.approx(sorted(trust), abs=1e-3)

    before = client.page()
    joined = apply(client, before, op="join_bands", table=table["id"], axis="row", first=1).json()
    assert text_at(joined, (1, 2)).endswith("\nnever")
    assert write(client, before, (3, 0), "stale").status_code == 409
    undone = apply(client, joined, op="undo", first=joined["revision"], last=joined["revision"])
    assert undone.json()["tables"] == before["tables"]


def test_the_form_opens_for_columns_without_names_and_for_a_list(client):
    page = client.page()
    [table], route = page["tables"], f"pages/{page['id']}/form"
    apply(client, page, op="set_heading", table=table["id"], row=0, is_heading=False)
    assert [column["name"] for column in client.get(route).json()["guess"]] == [""] * 3
    number, name, born = FORM["columns"]
    columns = [number, name | {"kind": "list", "entries": ["Baker Mary"]}, born]
    client.put("forms/births", json=FORM | {"columns": columns})
    client.put("form-uses", json={"part": "", "name": "births"})
    assert client.page()["tables"][0]["names"] == ["No", "Name", "Born"]
    assert client.get(route).json()["forms"]["births"]["columns"][1]["entries"] == ["Baker Mary"]


def test_a_faulty_form_is_refused_with_its_cause(client, tmp_path):
    (tmp_path / "names.txt").write_text("Ada")
    for column, cause in [
        ({"name": "Born", "kind": "date", "from": "1912", "to": "1903"}, "ends before it starts"),
        ({"name": "Name", "kind": "name", "entries_file": "../names.txt"}, "outside the folder"),
    ]:
        assert cause in client.put("forms/a", json={"columns": [column]}).json()["detail"]
    for names, cause in (["a", ""], "column 2: it needs a name"), ("éé", "two columns are named é"):
        form = {"columns": [{"name": name} for name in names]}
        assert client.put("forms/a", json=form).json()["detail"] == cause
    assert client.put("form-uses", json={"part": "", "name": "a"}).status_code == 400

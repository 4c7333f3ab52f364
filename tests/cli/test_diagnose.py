from xml.etree import ElementTree

import numpy as np
import pytest

from hwr.cli import main
from hwr.loglinear.matrices import read_matrix
from tests.rendering import sentences, write_manifest

FEATURES = np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=1) + 4


def test_every_format_gives_the_same_report(tmp_path, capsys):
    np.save(tmp_path / "x.npy", FEATURES)
    np.savez(tmp_path / "x.npz", x=FEATURES, labels=np.arange(200))
    np.savetxt(tmp_path / "x.csv", FEATURES, delimiter=",")
    reports = []
    for name in ("x.npy", "x.npz", "x.csv"):
        assert main(["diagnose", str(tmp_path / name)]) == 0
        reports.append(capsys.readouterr().out)
    assert len(set(reports)) == 1
    assert (
        f"Whiten the features: the condition number falls from {np.linalg.cond(FEATURES) ** 2:.3g}"
        in reports[0]
    )


def test_expands_and_plots_a_chosen_array(tmp_path, capsys):
    np.savez(tmp_path / "x.npz", train=FEATURES, test=FEATURES[:50])
    plot = tmp_path / "spectra.png"
    options = ["--array", "test", "--degree", "2", "--plot", str(plot)]
    assert main(["diagnose", str(tmp_path / "x.npz"), *options]) == 0
    assert "50 examples, 9 features" in capsys.readouterr().out
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_plots_as_svg_and_pdf(tmp_path):
    np.save(tmp_path / "x.npy", FEATURES)
    for name in ("a.svg", "a.pdf"):
        assert main(["diagnose", str(tmp_path / "x.npy"), "--plot", str(tmp_path / name)]) == 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    drawing = ElementTree.parse(tmp_path / "a.svg")
    assert "whiten, condition number 1" in [text.text for text in drawing.findall("{*}text")]
    for curve in drawing.findall("{*}polyline")[-3:]:
        depths = [float(point.split(",")[1]) for point in curve.get("points").split()][1:]
        assert len(depths) == FEATURES.shape[1] and depths == sorted(depths)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,4\n",
        "\ufeffwidth,height\r\n1.5, 2\r\n\r\n3, 4\r\n",
        "1,5;2\n3;4\n",
        "1.5  2\n3  4\n",
        '"a, b",c,kind\n1.5,2,setosa\n3,4,virginica\n',
    ],
)
def test_reads_csv_as_people_save_it(tmp_path, text):
    (tmp_path / "x.csv").write_bytes(text.encode())
    assert read_matrix(tmp_path / "x.csv").tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.npy", None, "No such file"),
        ("x.npy", "junk", "not a NumPy file"),
        ("x.npy", np.arange(3), "no matrix"),
        ("x.npy", np.ones((3, 2)), "no feature varies"),
        ("x.npy", np.array([[1, 2], [np.inf, 3]]), "row 2, column 1"),
        ("x.npz", {"a": FEATURES, "b": FEATURES}, "--array: a, b"),
        ("x.csv", "", "empty"),
        ("x.csv", "a,b\n", "two or more rows"),
        ("x.csv", "1,2\n3\n4,5\n", "line 2 has 1 columns"),
        ("x.csv", "a,b\n1,2\n3,NA\n", "line 3, column 2: 'NA'"),
        ("x.csv", ",2\n3,4\n5,7\n", "line 1, column 1"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, capsys, name, content, message):
    path = tmp_path / name
    if isinstance(content, str):
        path.write_text(content)
    elif isinstance(content, dict):
        np.savez(path, **content)
    elif content is not None:
        np.save(path, content)
    assert main(["diagnose", str(path)]) == 2
    error = capsys.readouterr().err
    assert name in error and message in error


def test_diagnoses_the_frames_of_a_training_set(tmp_path, capsys):
    manifest = write_manifest(tmp_path, sentences(20))
    assert main(["diagnose", str(manifest), "--degree", "2"]) == 0
    report = capsys.readouterr().out
    assert "examples, 495 features" in report
    assert "Whiten the features" in report

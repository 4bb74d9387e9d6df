import pytest

TREES = "(S (VP (NN 0=Brood) (VB 2=eten)) (MD 1=wil))\n(S (VB 0=Slaap) (RB 1=zacht))\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.txt", "<stdin>:1"),
        ("a.SVG", "<svg"),
        ("a.html", "<!DOCTYPE html>"),
        ("a.tex", r"\documentclass"),
        ("a.tikz", r"\begin{tikzpicture}"),
    ],
)
def test_the_suffix_chooses_the_format(cli, tmp_path, name, start):
    cli("draw", "-o", tmp_path / name, stdin=TREES)
    written = (tmp_path / name).read_text(encoding="utf8")
    assert written.startswith(start)
    assert "Brood" in written and "zacht" in written


def test_choosing_what_to_draw(cli):
    second = cli("draw", "--sentence", 2, stdin=TREES).stdout
    assert "zacht" in second and "Brood" not in second
    phrase = cli("draw", "--pattern", "{gap}", "--phrase", stdin=TREES).stdout
    assert phrase.splitlines()[-1].split() == ["Brood", "…", "eten"]
    marked = cli("draw", "--pattern", "VB", "--limit", 1, "--to", "tikz", stdin=TREES).stdout
    (line,) = [line for line in marked.splitlines() if ", highlight]" in line]
    assert line.endswith("{eten};")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "a.jpg"], "no picture format"),
        (["-o", "a.svg", "--sentence", 3], "no sentence was selected"),
        (["--phrase"], "add --pattern"),
    ],
)
def test_errors_write_nothing(cli, tmp_path, options, message):
    result = cli("draw", *options, stdin=TREES, check=False, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())

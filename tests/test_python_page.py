import pkgutil
import re
import shutil
from pathlib import Path

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")


def test_the_examples_run_in_order(toy_manifest, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_manifest.parent, "speech")
    shutil.copy("speech/0_happy_0.wav", "hello.wav")
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith("ok ") and "full scale is 1" in last
    assert all(map(Path.is_file, map(Path, ["mine.timbrel", "report/report.html"])))


def test_every_function_that_it_names_exists():
    names = re.findall(r"`(timbrel\w*(?:\.\w+)+)", PAGE)
    assert names and all(callable(pkgutil.resolve_name(name)) for name in names)

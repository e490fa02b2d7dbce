import subprocess
from dataclasses import replace

import numpy as np
import pytest
from random_models import random_model, voice

import timbrel
from timbrel import TimbrelError
from timbrel_firmware.backend import c_backend
from timbrel_firmware.export import export_c

STRICT = "-Wall -Wextra -Werror -pedantic -std=c99"
LABELS = ['"); system("x', "a\\", "??/", "*/ \n#error", "%s%n", "Ärger7 怒り", "{{ 1 }}", ""]


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def example(folder, samples):
    return run(folder / "example", input=(samples << 8).astype("<i4").tobytes()).decode()


def build(folder, main):
    sources = folder.glob("timbrel*.c")
    run("cc", *STRICT.split(), *sources, folder / main, "-o", folder / "example")


def test_the_folder_builds_alone_with_cmake(toy_model, tmp_path, cli):
    toy_model.save(tmp_path / "model")
    folder, built = tmp_path / "my firmware", tmp_path / "build"
    assert cli("export", tmp_path / "model", "--to", "c", "-o", folder)[0] == 0
    run("cmake", "-S", folder, "-B", built, f"-DCMAKE_C_FLAGS={STRICT}")
    run("cmake", "--build", built)
    result = toy_model.golden(voice()).result
    logits = " ".join(map(str, result.logits))
    assert example(built, voice()) == f"ok\t{toy_model.labels[result.best]}\t{logits}\n"
    assert example(built, voice() * 0) == "no_speech\n"
    assert example(built, voice()[:0]) == "too_short\n"


def test_the_example_gives_a_regression_in_its_own_units(toy_manifest, tmp_path):
    model = timbrel.train(toy_manifest, recipe="vq", words=16, target="pitch")
    export_c(model, tmp_path)
    build(tmp_path, "example.c")
    _, column, value, _ = example(tmp_path, voice()).split("\t")
    expected = model.prediction([model.golden(voice()).result]).value
    assert (column, float(value)) == ("pitch", pytest.approx(expected, 1e-5))


def test_labels_stay_text(toy_model, tmp_path):
    export_c(replace(toy_model, labels=tuple(LABELS)), tmp_path)
    (tmp_path / "labels.c").write_text(f"""
        #include <stdio.h>
        #include "timbrel_model.h"
        int main(void) {{
            for (int i = 0; i < {len(LABELS)}; i++) printf("%s|", timbrel_trained_model.labels[i]);
        }}
    """)
    build(tmp_path, "labels.c")
    assert run(tmp_path / "example").decode().split("|")[:-1] == LABELS


def test_a_label_that_c_would_cut_short_is_refused(toy_model, tmp_path):
    with pytest.raises(TimbrelError, match="NUL"):
        export_c(replace(toy_model, labels=("a\0b", "a\0c", "d")), tmp_path)
    assert not any(tmp_path.iterdir())


def test_chunks_of_any_size_change_nothing():
    model, rng = random_model(0), np.random.default_rng(0)
    cuts = [np.sort(rng.integers(0, len(voice()), count)) for count in (1, 7, 200, 20_000)]
    results = c_backend(model).stream(np.split(voice(), places) for places in cuts)
    assert results == [model.golden(voice()).result] * len(cuts)


@pytest.mark.parametrize(
    ("compiler", "message"),
    [
        ("no-such-cc", "no C compiler 'no-such-cc'.*apt install"),
        ("cc -Dint32_t=!", "failed.*error"),
    ],
)
def test_a_missing_or_failing_compiler_is_named(toy_model, monkeypatch, compiler, message):
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(TimbrelError, match=message):
        c_backend(toy_model)

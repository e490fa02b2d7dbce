import subprocess
from dataclasses import replace

import numpy as np
import pytest
from random_models import random_model, small_model, voice

from timbrel import TimbrelError
from timbrel.frontend.definition import FRAME, HOP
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
    model = small_model(toy_manifest, "vq", target="pitch")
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


def test_two_streams_each_follow_their_own_gate(toy_model, tmp_path):
    export_c(toy_model, tmp_path)
    (tmp_path / "gates.c").write_text("""
        #include <stdio.h>
        #include "timbrel_model.h"
        int main(void) {
            static timbrel_memory memories[2];
            timbrel_state *heard = timbrel_init(&memories[0], NULL, NULL);
            timbrel_state *silent = timbrel_init(&memories[1], NULL, NULL);
            for (int32_t sample, zero = 0; fread(&sample, 4, 1, stdin);) {
                timbrel_push(heard, &sample, 1);
                timbrel_push(silent, &zero, 1);
                putchar(timbrel_hears_speech(heard) + 2 * timbrel_hears_speech(silent));
            }
        }
    """)
    build(tmp_path, "gates.c")
    samples = np.pad(voice(), 4000)
    gates = run(tmp_path / "example", input=samples.tobytes())[FRAME - 1 :: HOP]
    assert set(gates) == {0, 1}
    assert list(gates) == toy_model.golden(samples).signals["speech"].tolist()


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

import numpy as np
import pytest
from scipy.signal import lfilter

from timbrel.audio import FULL_SCALE
from timbrel.data.corpus import load_clips
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import Status, continue_gate, fresh_gate, gate, turn_status
from timbrel.frontend.tables import standard_tables
from timbrel.synthetic import babble

TIME = np.arange(5 * d.RATE) / d.RATE


def passed(samples):
    return gate(fixed_frames(samples, standard_tables()))


def at_level(signal, dbfs):
    return np.rint(signal * (FULL_SCALE * 10 ** (dbfs / 20) / signal.std())).astype(np.int32)


def noise(pole=0.0):
    return lfilter([1], [1, -pole], np.random.default_rng(0).standard_normal(len(TIME)))


def tone(hertz, harmonics=1):
    return sum(np.sin(2 * np.pi * hertz * n * TIME + n) / n for n in range(1, harmonics + 1))


@pytest.mark.parametrize(
    "corpus", ["emodb", *(pytest.param(c, marks=pytest.mark.full) for c in ("ravdess", "nemo"))]
)
def test_speech_passes_as_recorded_and_at_minus_64_dbfs(corpora, corpus):
    statuses = []
    for clip in load_clips(corpora / corpus):
        samples = clip.samples()
        statuses.append([turn_status(passed(x)) for x in (samples, at_level(samples, -64))])
    shares = np.mean(np.array(statuses) == Status.OK, axis=0)
    print(f"{corpus}: {shares[0]:.2%} as recorded, {shares[1]:.2%} at -64 dBFS")
    assert shares.min() >= 0.998


def test_a_clip_that_opens_on_speech_passes(corpora):
    for clip in load_clips(corpora / "emodb")[::10]:
        samples = clip.samples()
        loudest = np.abs(samples[: len(samples) // 3]).argmax()
        assert turn_status(passed(samples[loudest:])) == Status.OK, clip


@pytest.mark.parametrize("padding_dbfs", [-200, -65])
def test_padding_does_not_pass(corpora, padding_dbfs):
    padding, kept = at_level(noise(0.9), padding_dbfs)[: 200 * d.HOP], []
    for clip in load_clips(corpora / "emodb")[::10]:
        plain = passed(clip.samples())
        padded = passed(np.r_[padding, clip.samples(), padding])
        assert not padded[: 200 - d.FRAME // d.HOP].any(), clip
        assert not padded[-200 + d.HANGOVER :].any(), clip
        kept.append(padded[200:][: len(plain)][plain].mean())
    assert min(kept) > 0.9


STEADY = {
    "white noise": noise(),
    "red noise": noise(0.9),
    "rumble": noise(0.995),
    "50 Hz hum": tone(50, 12),
    "60 Hz hum": tone(60, 12),
    "100 Hz buzz in noise": tone(100, 30) + 0.1 * noise(),
    "two tones": tone(697) + tone(1209),
    **{f"{hertz} Hz": tone(hertz) for hertz in (50, 60, 123, 220, 440, 1000, 3000)},
}


@pytest.mark.parametrize("dbfs", [-20, -60])
@pytest.mark.parametrize("name", STEADY)
def test_steady_sounds_are_not_speech(name, dbfs):
    assert turn_status(passed(at_level(STEADY[name], dbfs))) == Status.NO_SPEECH


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_sound_that_starts_after_silence_soon_stops_passing(name):
    speech = passed(np.r_[np.zeros(d.RATE, np.int32), at_level(STEADY[name], -30)])
    assert not speech[250:].any()


def test_chunking_changes_nothing():
    frames = fixed_frames(babble(2), standard_tables())
    cuts, state = np.sort(np.random.default_rng(0).integers(len(frames), size=60)), fresh_gate()
    flags = np.concatenate([continue_gate(part, state) for part in np.split(frames, cuts)])
    assert flags.any() and np.array_equal(flags, gate(frames))

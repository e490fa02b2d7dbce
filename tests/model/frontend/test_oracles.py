"""The float front end against outside programs, and the integer one against the float one."""

import kaldi_native_fbank as kaldi
import numpy as np
import parselmouth
import pytest
from scipy.fft import dct

from timbrel.audio import FULL_SCALE, read_audio
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.reference import float_cepstra, float_frames
from timbrel.frontend.tables import standard_tables
from timbrel.synthetic import babble


@pytest.fixture(scope="module")
def emodb(corpora):
    return [read_audio(path) for path in sorted(corpora.glob("emodb/wav/*.wav"))]


def kaldi_bands(samples):
    options = kaldi.FbankOptions()
    options.use_power, options.use_energy = False, True
    options.frame_opts.dither, options.frame_opts.window_type = 0, "hamming"
    options.frame_opts.remove_dc_offset, options.frame_opts.preemph_coeff = True, 31 / 32
    options.mel_opts.num_bins, options.mel_opts.low_freq, options.mel_opts.high_freq = 26, 0, 8000
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(16000, samples.astype(np.float32))
    bank.input_finished()
    rows = np.array([bank.get_frame(t) for t in range(bank.num_frames_ready)])
    return rows[:, 0], rows[:, 1:]


def test_bands_cepstra_and_energy_are_kaldis(emodb):
    worst = np.zeros(3)
    for samples in emodb[::20]:
        frames, (energy, bands) = float_frames(samples), kaldi_bands(samples)
        lifter = 1 + 11 * np.sin(np.pi * np.arange(1, 13) / 22)
        cepstra = dct(bands, norm="ortho")[:, 1:13] * lifter
        errors = (
            frames[:, d.MEL] + np.log(d.BAND_UNIT) - bands,
            frames[:, : d.CEPSTRA] - cepstra,
            frames[:, d.ENERGY] - energy,
        )
        worst = np.maximum(worst, [np.abs(error).max() for error in errors])
        assert np.array_equal(float_cepstra(samples), frames[:, : d.CEPSTRA])
    print("largest difference in log bands, cepstra and log energy:", worst)
    assert np.all(worst < [1e-3, 5e-3, 1e-4])


def test_pitch_is_praats(emodb):
    ours, praats = [], []
    for samples in emodb[::10]:
        frames = float_frames(samples)
        track = parselmouth.Sound(samples / FULL_SCALE, d.RATE).to_pitch(0.01, 60, 570)
        times = (np.arange(len(frames)) * d.HOP + d.FRAME / 2) / d.RATE
        praats += [track.get_value_at_time(time) for time in times]
        ours += np.where(frames[:, d.VOICED], d.F0_BASE * 2 ** frames[:, d.LOG_F0], np.nan).tolist()
    error = np.abs(np.divide(ours, praats) - 1)
    error = error[~np.isnan(error)]
    same_voicing, gross = np.mean(np.isnan(ours) == np.isnan(praats)), np.mean(error > 0.2)
    print(f"same voicing {same_voicing:.1%}, gross {gross:.1%}, median {np.median(error):.2%}")
    assert same_voicing > 0.85
    assert gross < 0.05
    assert np.median(error) < 0.01


@pytest.mark.parametrize("hertz", [85, 130, 200, 333, 500])
def test_a_tone_has_its_pitch_and_crossings(hertz):
    tone = (np.sin(np.arange(4000) * 2 * np.pi * hertz / d.RATE) * 2**20).astype(np.int32)
    for frames in float_frames(tone), fixed_frames(tone, standard_tables()) * d.STEPS:
        assert d.F0_BASE * 2 ** frames[:, d.LOG_F0] == pytest.approx(hertz, rel=0.01)
        assert frames[:, d.CROSSINGS] == pytest.approx(2 * hertz / d.RATE, abs=1.5 / d.FRAME)


@pytest.mark.parametrize("quieter_db", [0, 20, 40])
def test_fixed_cepstra_are_40_db_above_their_error(emodb, quieter_db):
    power = noise = 0
    for loud in emodb:
        samples = np.rint(loud * 10 ** (-quieter_db / 20)).astype(np.int32)
        exact = float_cepstra(samples)
        rounded = fixed_frames(samples, standard_tables())[:, : d.CEPSTRA] * d.CEPSTRUM_STEP
        power, noise = power + np.sum(exact**2), noise + np.sum((rounded - exact) ** 2)
    snr = 10 * np.log10(power / noise)
    print(f"{quieter_db} dB quieter: {snr:.1f} dB")
    assert snr >= 40


def test_an_offset_changes_no_bit():
    voice = babble(0.5)
    shifted = fixed_frames(voice - FULL_SCALE // 2, standard_tables())
    assert np.array_equal(shifted, fixed_frames(voice, standard_tables()))

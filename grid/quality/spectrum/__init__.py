"""Spectra of sampled waveforms, in the 10/12-cycle windows of IEC 61000-4-7."""

"""One pass over a stored waveform: spectra, powers, flicker and what a chart needs."""

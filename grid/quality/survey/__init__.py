"""Power-quality quantities over time, in one form for waveforms and analyser logs."""

"""Experiments for the specialist. They score on validation origins and change no champion."""

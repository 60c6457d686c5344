"""Transcriptions whose sentences are stretches of time: Praat's TextGrids, and subtitles."""

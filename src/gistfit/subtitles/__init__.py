"""Making subtitles readable: SRT and WebVTT."""

from gistfit.subtitles.mending import CueReport, Mended, mend_subtitles

__all__ = ["CueReport", "Mended", "mend_subtitles"]

"""Named fuzzy clusters from objects that mix text, images, audio and video."""

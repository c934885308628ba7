"""Decoding of images, sound and video, as a viewer would show or play them."""

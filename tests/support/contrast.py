"""Luminance and contrast as WCAG 2 defines them, of colours given as 0xRRGGBB."""

import numpy as np


def linear(pixels):
    channels = (np.asarray(pixels, np.int64)[..., None] >> [16, 8, 0] & 0xFF) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def luminance(pixels):
    return linear(pixels) @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05)
    return np.maximum(ratio, 1 / ratio)

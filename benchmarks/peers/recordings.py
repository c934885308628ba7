"""Print the processor seconds a file that `transformers` takes, with ordinary decoding.

Usage: recordings.py audio|video MODEL FILE...
"""

import sys
import time

import av
import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoImageProcessor, AutoModel

RATE = 16_000
FRAMES = 4
SIDE = 154  # as few pixels as mediakin's encoder sees


def audio_encoder(name):
    extractor, model = AutoFeatureExtractor.from_pretrained(name), AutoModel.from_pretrained(name)

    def encode(container):
        resampler = av.AudioResampler("flt", "mono", RATE)
        frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
        samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
        model.encoder(extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features)

    return encode


def video_encoder(name):
    processor = AutoImageProcessor.from_pretrained(
        name, size={"height": SIDE, "width": SIDE}, do_center_crop=False
    )
    model = AutoModel.from_pretrained(name)

    def encode(container):
        frames = list(container.decode(video=0))
        chosen = [frames[(2 * n + 1) * len(frames) // (2 * FRAMES)] for n in range(FRAMES)]
        model(**processor([frame.to_image() for frame in chosen], return_tensors="pt"))

    return encode


def main():
    medium, name, *paths = sys.argv[1:]
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    encode = {"audio": audio_encoder, "video": video_encoder}[medium](name)
    seconds = []
    for path in [paths[0], *paths]:  # the first is a warm-up
        started = time.process_time()
        with av.open(path) as container:
            encode(container)
        seconds.append(time.process_time() - started)
    print(np.mean(seconds[1:]))


if __name__ == "__main__":
    main()

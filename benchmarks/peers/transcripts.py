"""faster-whisper at its fastest: int8, greedy, no second attempts, one thread.

Takes a model and sound files. Prints the CPU seconds and the transcripts as JSON.
"""

import json
import sys
import time

from faster_whisper import WhisperModel

model = WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=1)
started = time.process_time()
texts = [
    "".join(
        it.text for it in model.transcribe(path, beam_size=1, temperature=0, vad_filter=True)[0]
    )
    for path in sys.argv[2:]
]
print(json.dumps([time.process_time() - started, texts]))

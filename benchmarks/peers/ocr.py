"""Print as JSON each picture's text, and the processor seconds a picture, on one thread.

Usage: ocr.py rapidocr|TESSDATA FILE...
"""

import json
import os
import sys
import time

from PIL import Image

SURE = 85  # of 100


def tesseract(tessdata):
    os.environ["OMP_THREAD_LIMIT"] = "1"
    import tesserocr

    engine = tesserocr.PyTessBaseAPI(path=tessdata)

    def read(picture):
        engine.SetImage(picture)
        text = engine.GetUTF8Text()
        level = tesserocr.RIL.TEXTLINE
        lines = tesserocr.iterate_level(engine.GetIterator(), level) if text.strip() else ()
        return text, [it.GetUTF8Text(level) for it in lines if it.Confidence(level) >= SURE]

    return read


def rapidocr():
    from rapidocr import RapidOCR

    threads = "EngineConfig.onnxruntime.intra_op_num_threads"
    engine = RapidOCR(params={threads: 1, "Global.log_level": "error"})
    return lambda picture: ("\n".join(engine(picture).txts or ()), [])


def main():
    engine, *files = sys.argv[1:]
    read = rapidocr() if engine == "rapidocr" else tesseract(engine)
    started = time.process_time()
    texts, sure_lines = zip(*(read(Image.open(it).convert("RGB")) for it in files), strict=True)
    seconds = (time.process_time() - started) / len(files)
    print(json.dumps({"texts": texts, "sure_lines": sure_lines, "seconds": seconds}))


if __name__ == "__main__":
    main()

"""What `transformers` gives for the arrays in a file. Run by a Python that has PyTorch."""

import sys

import numpy as np
import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer, WhisperFeatureExtractor

torch.set_num_threads(1)
torch.set_grad_enabled(False)


def sentences(model, texts, tokenizer):
    states = (model(**tokenizer(text, return_tensors="pt"))[0] for text in texts.tolist())
    return torch.cat([tokens.mean(dim=1) for tokens in states])


def dinov2(model, pictures):
    tokens = model(_pixels(pictures, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)))[0]
    return normalize(tokens[:, 0]) + normalize(tokens[:, 1:].mean(dim=1))


def siglip(model, pictures):
    """A smaller picture gets the positions of evenly spread rows and columns."""
    embeddings = model.vision_model.embeddings
    kept = torch.linspace(0, 13, pictures.shape[1] // 16).round().long()
    embeddings.position_ids = embeddings.position_ids.view(14, 14)[kept][:, kept].reshape(1, -1)
    return model.vision_model(_pixels(pictures, 0.5, 0.5)).pooler_output


def phrases(model, ids):
    return model.text_model(torch.from_numpy(ids)).pooler_output


def whisper(model, spectrogram):
    output = model.encoder(torch.from_numpy(spectrogram), output_hidden_states=True)
    return torch.cat(output.hidden_states).flatten(1)


def spectrogram(_model, samples):
    features = WhisperFeatureExtractor()(samples, sampling_rate=16_000, padding="longest")
    return torch.as_tensor(features.input_features[0])


def _pixels(pictures, mean, deviation):
    return torch.from_numpy((pictures / 255 - mean) / deviation).float().permute(0, 3, 1, 2)


if __name__ == "__main__":
    kind, repository, revision, path = sys.argv[1:]
    arguments = [AutoModel.from_pretrained(repository, revision=revision).eval(), np.load(path)]
    if kind == "sentences":
        arguments.append(AutoTokenizer.from_pretrained(repository, revision=revision))
    np.save(path, globals()[kind](*arguments).numpy())

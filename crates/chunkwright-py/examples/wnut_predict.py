"""Writes dslim/bert-base-NER's labels for WNUT-17: wnut_predict.py DATA_DIRECTORY OUTPUT_DIRECTORY

It needs torch and transformers. wnut_correct.py reads what it writes.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

import chunkwright

MODEL = "dslim/bert-base-NER"
FILES = {
    "dev": "emerging.dev.conll",
    "test": "emerging.test.annotated",
}
BATCH_SIZE = 32


def main(data: Path, output: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    output.mkdir(parents=True, exist_ok=True)
    for part, name in FILES.items():
        corpus = chunkwright.read_corpus(data / name)
        tokens = corpus.tokens
        predicted = [["O"] * len(words) for words in tokens]
        # Sentences of like length need little padding.
        subword_ids = tokenizer(tokens, is_split_into_words=True)["input_ids"]
        order = sorted(range(len(tokens)), key=lambda index: len(subword_ids[index]))
        for start in range(0, len(order), BATCH_SIZE):
            indices = order[start : start + BATCH_SIZE]
            batch = tokenizer(
                [tokens[index] for index in indices],
                is_split_into_words=True,
                padding=True,
                return_tensors="pt",
            )
            with torch.inference_mode():
                best = model(**batch).logits.argmax(-1).tolist()
            for row, index in enumerate(indices):
                # Backwards, so that a word keeps the label of its first subword.
                for word, label in reversed(list(zip(batch.word_ids(row), best[row], strict=True))):
                    if word is not None:
                        predicted[index][word] = model.config.id2label[label]
        result = {"tokens": tokens, "gold": corpus.labels, "predicted": predicted}
        (output / f"{part}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Pretrained sentence encoders, which turn a text into a vector. They need the extra `embeddings`.

A version names its encoder by checksum and does not hold it, since the weights are far larger than the
model. The service hands each encoder to `remember` before it trains or loads a model that names it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, thread_count

MOST_TOKENS = 256  # of a text, unless its tokenizer sets a limit of its own
_CHARACTERS_PER_TOKEN = 20  # far more than any usual token has, so cutting a text first loses nothing
_TEXTS_AT_ONCE = 2048  # tokenised together, so that enough of them have the same length
_TOKENS_AT_ONCE = 1024  # in one run of the network, which bounds its memory and the wait for a cancellation

_remembered: dict[str, "SentenceEncoder"] = {}


class SentenceEncoder:
    """A transformer in ONNX form with its tokenizer. A text's vector is its tokens' mean, at length 1."""

    def __init__(self, network: bytes, tokenizer_json: str) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        # Other work shares the cores, so idle threads must sleep.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4  # its failures are raised, and its own log is not JSON
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json)
        tokenizer.padding = None
        tokenizer.truncation = tokenizer.truncation or tokenizers.Truncation(MOST_TOKENS)
        self._most_characters = _CHARACTERS_PER_TOKEN * tokenizer.truncation.max_length
        self._tokenizer = tokenizer.compile()
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.width: int = self._run(np.array([self._tokens_of("text")])).shape[1]

    def embed(self, texts: Sequence[str], progress: Callable[[int], None] = lambda _: None) -> np.ndarray:
        """Return the texts' vectors, (texts, width) float32. `progress` is told how many are done."""
        vectors = np.empty((len(texts), self.width), np.float32)
        done = 0
        for places, tokens in self._batches(texts):
            check_deadline()
            vectors[places] = self._run(tokens)
            done += len(places)
            progress(done)
        return vectors

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield texts' places and their tokens. A batch holds one length, so no time goes on padding."""
        for chunk in blocks(len(texts), _TEXTS_AT_ONCE):
            tokens = {place: self._tokens_of(texts[place]) for place in range(chunk.start, chunk.stop)}
            by_length = defaultdict(list)
            for place, own in tokens.items():
                by_length[len(own)].append(place)
            for length, places in by_length.items():
                for batch in blocks(len(places), max(_TOKENS_AT_ONCE // length, 1)):
                    yield places[batch], np.array([tokens[place] for place in places[batch]], np.int64)

    def _tokens_of(self, text: str) -> list[int]:
        """Return a text's tokens. The network needs at least one, which some tokenizers do not ensure."""
        return list(self._tokenizer.encode(text[: self._most_characters]).ids) or [0]

    def _run(self, tokens: np.ndarray) -> np.ndarray:
        offered: dict[str, Any] = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        of_tokens = self._session.run(None, {name: offered[name] for name in self._inputs})[0]
        means = of_tokens.mean(axis=1)
        return means / np.linalg.norm(means, axis=1, keepdims=True)


def remember(checksum: str, encoder: SentenceEncoder) -> None:
    _remembered[checksum] = encoder


def is_remembered(checksum: str) -> bool:
    return checksum in _remembered


def sentence_encoder(checksum: str) -> SentenceEncoder:
    return _remembered[checksum]

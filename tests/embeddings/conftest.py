"""These tests download a real sentence encoder from Hugging Face. `make test-embeddings` runs them."""

import shutil

import pytest

from tests.server import TRANSFER_SECRET, Server

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The encoder's two files side by side, as an operator without a network would keep them."""
    from huggingface_hub import hf_hub_download

    folder = tmp_path_factory.mktemp("encoder")
    for name in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(REPOSITORY, name), folder)
    return folder


@pytest.fixture(scope="session")
def embedding_server(tmp_path_factory):
    settings = {"CLASSIFYD_EMBEDDING_MODEL": REPOSITORY, "CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET}
    with Server(tmp_path_factory.mktemp("embedding") / "data", env=settings) as server:
        yield server

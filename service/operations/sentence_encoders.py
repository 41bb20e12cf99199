"""Sentence encoders on their way from Hugging Face or a folder into the store, and from there into memory."""

import threading
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZipFile

from models.features.sentence_encoder import SentenceEncoder, is_remembered, remember
from service.errors import ApiError
from service.store import Store
from service.store.durable_files import sha256_of
from service.store.packages import add_file
from service.store.registry.records import NamedEncoder

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"  # where Hugging Face's repositories keep them
_loading = threading.Lock()


def configured_encoder(store: Store) -> NamedEncoder:
    """Return the encoder that CLASSIFYD_EMBEDDING_MODEL names, stored and loaded.

    A repository is downloaded only the first time, so later versions get the same weights, even offline.
    """
    setting = store.settings.embedding_model
    _check_extra("CLASSIFYD_EMBEDDING_MODEL")
    folder = Path(setting)
    if folder.is_dir():
        name = f"folder {folder.resolve().name}"
        sha256 = _stored(store, name, _files_in(folder))
    else:
        name = setting
        sha256 = store.sentence_encoders.first_named(name) or _stored(store, name, _downloaded(setting))
    encoder: NamedEncoder = {"name": name, "sha256": sha256}
    load_encoder(store, encoder)
    return encoder


def load_encoder(store: Store, encoder: NamedEncoder) -> None:
    """Make a stored encoder available to the models of this process."""
    with _loading:
        if is_remembered(encoder["sha256"]):
            return
        _check_extra("This version reads text with a sentence encoder, which")
        with ZipFile(store.sentence_encoders.local_path(encoder["sha256"])) as archive:
            remember(encoder["sha256"], _built_from(archive))


def _check_extra(subject: str) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        message = f"{subject} needs the extra `embeddings`. Install classifyd[embeddings] on every machine."
        raise ApiError.at(409, message, code="needs_embeddings_extra")


def _files_in(folder: Path) -> dict[str, Path]:
    """Find an encoder's files in a copy of a repository, or side by side as Optimum exports them."""
    networks = [path for path in (folder / _NETWORK, folder / "model.onnx") if path.is_file()]
    if not networks or not (folder / _TOKENIZER).is_file():
        raise _unusable(f"its folder must hold {_TOKENIZER}, and {_NETWORK} or model.onnx")
    return {_NETWORK: networks[0], _TOKENIZER: folder / _TOKENIZER}


def _downloaded(repository: str) -> dict[str, Path]:
    from huggingface_hub import hf_hub_download

    try:
        return {name: Path(hf_hub_download(repository, name)) for name in (_NETWORK, _TOKENIZER)}
    except (OSError, ValueError) as error:
        cause = type(error).__name__  # its message may quote a proxy's address
        raise _unusable(
            f"it is not a folder, and {_NETWORK} and {_TOKENIZER} could not be downloaded "
            f"from a Hugging Face repository of that name ({cause})"
        ) from None


def _stored(store: Store, name: str, files: dict[str, Path]) -> str:
    """Store an encoder's files as one archive, once they are known to work, and return its checksum."""
    with TemporaryFile(dir=store.settings.uploads_dir) as file:
        with ZipFile(file, "w") as archive:
            for entry, path in files.items():
                add_file(archive, entry, path)
        sha256 = sha256_of(file)
        if not is_remembered(sha256):
            with ZipFile(file) as archive:
                remember(sha256, _built_from(archive))
        return store.sentence_encoders.add(file, name)


def _built_from(archive: ZipFile) -> SentenceEncoder:
    try:
        return SentenceEncoder(archive.read(_NETWORK), archive.read(_TOKENIZER).decode())
    except Exception as error:  # onnxruntime's and tokenizers' errors have no base class of their own
        raise _unusable(
            f"its files are not a sentence encoder in ONNX form ({type(error).__name__})"
        ) from error


def _unusable(reason: str) -> ApiError:
    message = f"The encoder that CLASSIFYD_EMBEDDING_MODEL names cannot be used: {reason}."
    return ApiError.at(409, message, code="unusable_encoder")

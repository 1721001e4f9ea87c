"""Models from Hugging Face, downloaded on first use. Only weights and JSON are fetched."""

import json
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from core.config import config
from core.files.atomic import link_or_copy, replacing_working_file
from core.files.download import failed_download

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# Stored runs depend on these very weights, so newer ones must be listed as another model.
REVISIONS = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
MOST_PIECES = 510

Transformer: TypeAlias = Any  # mypy does not follow the transformers package.

_used: set[str] = set()
_loading = threading.Lock()  # A second thread can find transformers half imported.


def revisions_used() -> dict[str, str]:
    """Return, by name, the revision of each model whose files this process has read."""
    return {name: REVISIONS[name] for name in sorted(_used)}


def load_settings(name: str, file: str) -> dict[str, Any]:
    return dict(json.loads(fetch(name, file).read_bytes()))


def load_tokenizer(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(fetch(name, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_model(name: str, loader: str = "AutoModel") -> Transformer:
    fetch(name, "config.json")
    folder = fetch(name, "model.safetensors").parent

    with _loading:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Kernels are code from the hub, and those chosen for inference have no gradients.
        model = getattr(transformers, loader).from_pretrained(
            folder, local_files_only=True, use_safetensors=True, use_kernels=False
        )
    return model.eval().requires_grad_(False)


def fetch(name: str, file: str) -> Path:
    """Return the cached path of one of a model's files, which is downloaded if need be."""
    if not ((folder := _folder(name)) / file).exists():
        try:
            _fetch(name, file, folder)
        except Exception as error:  # The hub's client passes on its HTTP library's many errors.
            raise failed_download(name, error) from error
    _used.add(name)
    return folder / file


def is_downloaded(name: str) -> bool:
    return (_folder(name) / "model.safetensors").exists()


def _folder(name: str) -> Path:
    return config().cache / "models" / name.replace("/", "--") / REVISIONS[name]


def _fetch(name: str, file: str, folder: Path) -> None:
    """Download a file, unless Hugging Face's shared cache has it, which also works offline."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    folder.mkdir(parents=True, exist_ok=True)
    shared = try_to_load_from_cache(name, file, revision=REVISIONS[name])
    if not isinstance(shared, str):
        hf_hub_download(name, file, revision=REVISIONS[name], local_dir=folder)
        return
    with replacing_working_file(folder / file) as draft:
        link_or_copy(Path(shared).resolve(), draft)

"""Models from Hugging Face, downloaded on first use. Only weights and JSON are fetched."""

from typing import Any

from core.files.download import unreachable

MOST_PIECES = 510


def load_tokenizer(name: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_fetched(name, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_model(name: str, loader: str = "AutoModel") -> Any:
    for file in ("config.json", "model.safetensors"):
        _fetched(name, file)

    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = getattr(transformers, loader).from_pretrained(
        name, local_files_only=True, use_safetensors=True
    )
    return model.eval().requires_grad_(False)


def _fetched(name: str, file: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, file), str):
        return cached
    try:
        return hf_hub_download(name, file)
    except Exception:  # The hub's client passes on its HTTP library's many errors.
        raise unreachable(name) from None

"""Packing a classifier with the few lines of Python that run it."""

import io
import json
import zipfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError, some_of
from core.files.atomic import replacing
from core.tasks.classify.decoders import Rating
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.model import Classifier, EmbeddingClassifier
from core.tasks.classify.models.blend import Blend
from core.tasks.classify.models.linear import LinearClassifier, Majority
from core.tasks.classify.rejection import Rejection
from core.text import tokenizer

_HERE = Path(__file__).parent
_FEATURES = "ngrams", "words"  # The arrays that list a model's hashed features.
_OF_TEXTS = "digests", "vectors"
_RANGES = {"numpy": ">=2,<3", "onnxruntime": ">=1.19,<2"}
_REMEDY = (
    "Choose majority, naive-bayes, logistic, ridge, svm, nbsvm, fasttext, encoder or a blend of "
    "those. Or export it with the format model, for Wordbench to serve."
)


def can_stand_alone(model: Classifier) -> bool:
    if isinstance(model, Blend):
        return all(map(can_stand_alone, model.members.values()))
    is_bert = model.strings.get("encoder") != ["large"]
    return isinstance(model, Majority | LinearClassifier | EmbeddingClassifier) and is_bert


def pack(
    model: Classifier, to: Path, extra_columns: Sequence[str], *, keeps_unfamiliar: bool
) -> None:
    if not can_stand_alone(model):
        raise InputError("This model", "it cannot run without Wordbench", _REMEDY)
    spec, arrays = _described(model), _arrays(model)
    if keeps_unfamiliar:
        arrays["rejection"] = np.array(Rejection())
    np.savez(weights := io.BytesIO(), allow_pickle=False, **arrays)
    runtime = (_HERE / "runtime.py").read_text("utf-8")
    files: dict[str, str | bytes] = {
        "README.md": (_HERE / "readme.txt").read_text("utf-8"),
        "example.py": (_HERE / "example.txt").read_text("utf-8"),
        "classifier/__init__.py": runtime.replace(
            f"from {tokenizer.__name__} ", "from .tokenizer "
        ),
        "classifier/tokenizer.py": Path(tokenizer.__file__).read_text("utf-8"),
        "classifier/model.json": json.dumps(spec, indent=1),
        "classifier/arrays.npz": weights.getvalue(),
    }
    needed, notes = ["numpy", "icu4py", *["scikit-learn"] * ("grams" in arrays)], []
    if extra_columns:
        notes.append(
            f"It read {some_of(extra_columns, 20)} before each text. Join them with spaces."
        )
    for own in (own for own in [spec, *spec.get("members", {}).values()] if "encoder" in own):
        from core.pretrained import hub, onnx_graph

        name, layers = own["encoder"]["name"], own["encoder"]["layers"]
        files["classifier/encoder.onnx"] = onnx_graph.mean_states(
            name, layers, own["encoder"]["bits"]
        )
        files["classifier/encoder.json"] = hub.load_tokenizer(name).to_str()
        needed += ["onnxruntime", "tokenizers"]
        notes.append(f"`encoder.onnx` has the weights of {name}, whose own licence applies.")
    files["README.md"] = str(files["README.md"]) + "".join(f"\n{note}\n" for note in notes)
    # The others decide how a text is cut up, so their versions are those that training had.
    pinned = (name + (_RANGES.get(name) or f"=={version(name)}") for name in needed)
    files["requirements.txt"] = "".join(f"{line}\n" for line in pinned)
    with replacing(to) as draft, zipfile.ZipFile(draft, "w") as archive:
        for path, contents in files.items():
            archive.writestr(path, contents)


def _described(model: Classifier) -> dict[str, Any]:
    spec: dict[str, Any] = {"labels": model.labels, "tokenizer": model.tokenizer.to_strings()}
    spec["decoder"] = model.decoder.kind
    if isinstance(model.decoder, Rating):
        spec["ratings"] = model.decoder.values.tolist()
    if isinstance(model, Blend):
        members = {key: _described(member) for key, member in model.members.items()}
        return spec | {"kind": "blend", "members": members, "judge": model.judge}
    if isinstance(model, LinearClassifier):
        return spec | {
            "kind": "linear",
            "ngrams": model.options.ngrams,
            "weighting": model.weighting,
        }
    if isinstance(model, EmbeddingClassifier):
        kind = {"kind": "self-training", "no_class": NO_LABEL}
        spec |= kind if "embedder" in model.strings else {"kind": "encoder"}
        return spec | ({"encoder": found._asdict()} if (found := model.encoding()) else {})
    return spec | {"kind": "majority"}


def _arrays(model: Classifier) -> dict[str, np.ndarray]:
    """Rename the features, leave out the texts' vectors, and widen what is stored in 16 bits."""
    arrays = {}
    for path, array in model.state().arrays.items():
        owner, slash, name = path.rpartition("/")
        if name not in _OF_TEXTS:
            wide = array.astype(np.float32) if array.dtype == np.float16 else array
            arrays[owner + slash + ("features" if name in _FEATURES else name)] = wide
    return arrays

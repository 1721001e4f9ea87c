"""What a form calls each setting, option and choice, where its key would not be understood."""

_FIELDS = {
    "alpha": "Topics in a passage (α)",
    "b": "Length penalty (b)",
    "beam": "Beam width",
    "cost": "Cost of a mistake",
    "deepest": "Greatest depth",
    "eta": "Words in a topic (η)",
    "full_weight": "Count for full weight",
    "hidden": "Hidden width",
    "highways": "Highway layers",
    "ignore": "Columns to ignore",
    "k1": "Weight of repeats (k₁)",
    "letters": "Letters read",
    "longest": "Words read",
    "max_share": "Maximum share",
    "max_words": "Maximum words",
    "min_count": "Minimum count",
    "mu": "Smoothing (μ)",
    "negatives": "Negative samples",
    "ngrams": "Longest run of words",
    "order": "Longest run of words",
    "output": "Output layer",
    "pieces": "Word pieces read",
    "reads_by": "Reads texts by",
    "ready_made": "Ready-made vectors",
    "refit": "Refit on all rows",
    "rename": "Rename classes",
    "reranked": "Passages reranked",
    "reverse": "Reverse the direction",
    "sample": "Subsampling",
    "shared": "Shared dimensions",
    "top": "Top values kept",
    "trust": "Trust in the SVM (β)",
    "unlabelled": "Rows without a label",
    "unroll": "Steps unrolled",
    "unseen_weight": "Weight of unseen pairs",
    "valid_share": "Share held out",
}
_CHOICES = {
    "auto": "Automatic",
    "bilstm": "BiLSTM",
    "chrf": "chrF",
    "cuda": "NVIDIA GPU",
    "glove": "GloVe",
    "k-max": "k-max",
    "minilm": "MiniLM",
    "mps": "Apple GPU",
    "negative": "Negative sampling",
    "torch": "PyTorch",
} | {name: name.upper() for name in "bleu cnn cpu crf gru lstm rnn svm tf-idf".split()}


def field_label(name: str) -> str:
    return _FIELDS.get(name) or name.replace("_", " ").capitalize()


def choice_label(choice: object) -> str:
    return _CHOICES.get(str(choice)) or str(choice).replace("_", " ").replace("-", " ").capitalize()


def value_label(name: str, value: object) -> str:
    """Put a setting's value into words, unless it is the user's own, such as a column's name."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {given}" for key, given in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value) if name.endswith("_column") else _CHOICES.get(str(value), str(value))

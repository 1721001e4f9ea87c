"""The word-vector models. They fit an `EncodedCorpus`, so analyses can train them again."""

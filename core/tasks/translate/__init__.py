"""Any string to any string, by an encoder and a decoder."""

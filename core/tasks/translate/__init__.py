"""Translating any string into another, with an encoder and a decoder."""

"""`python -m benchmarks.classify [presets] [thorough] [costs] [labels]`"""

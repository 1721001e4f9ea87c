"""`python -m benchmarks.classify [rows] [trees] [presets] [thorough] [costs] [labels]`"""

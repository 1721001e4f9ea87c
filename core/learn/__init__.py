"""Small real models for the Learn pages."""

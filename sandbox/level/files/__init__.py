"""File access with no knowledge of formats: paths, encodings, atomic writes, size limits and errors."""

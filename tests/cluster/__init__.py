"""A package, so that the package-scoped fixtures stop their servers after its last test."""

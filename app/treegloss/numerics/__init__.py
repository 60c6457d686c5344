"""What the parser and the glosser share: compiled kernels, hash tables, counts and snapshots of arrays."""

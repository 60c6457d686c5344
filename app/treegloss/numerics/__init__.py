"""What the parser and the glosser share: compiled kernels, hash tables and snapshots of arrays."""

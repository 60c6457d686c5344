"""How long patterns of up to 8 nodes take on IcePaHC's 73,000 trees:

python -m benchmarks.server.searching ../shared FOLDER

The first run imports the trees into a data folder there and indexes them, and later runs use that again.
"""

"""The parser's neural network, which proposes and weighs tags, spans and functions for the chart."""

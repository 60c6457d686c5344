"""The guide: small neural networks that propose and weigh tags, spans and functions for the chart."""

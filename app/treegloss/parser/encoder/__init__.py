"""A frozen pretrained model that turns each token into a vector, run by CTranslate2 in 8-bit integers.

``sources`` finds or downloads a model's files, ``conversion`` makes them into CTranslate2's, ``store`` keeps
the result, and ``model`` runs it with the ``pieces`` of the words. The libraries are imported on first use.
"""

from treegloss.parser.encoder.architecture import EncoderError
from treegloss.parser.encoder.model import Encoder
from treegloss.parser.encoder.sources import DEFAULT_ENCODER, DEFAULT_SIZE
from treegloss.parser.encoder.store import is_at_hand, prepare

__all__ = ["DEFAULT_ENCODER", "DEFAULT_SIZE", "Encoder", "EncoderError", "is_at_hand", "prepare"]

"""A small real encoder."""

NAME = "sentence-transformers/all-MiniLM-L6-v2"


def save_encoder(folder, scale=1):
    """With another ``scale``, it is another model."""
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(NAME)
    model.get_input_embeddings().weight.data *= scale
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(NAME).save_pretrained(folder)

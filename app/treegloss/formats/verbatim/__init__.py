"""Unedited means unchanged: writing sentences back into the file from which they came.

An ``Original`` is kept whole. ``pairing`` finds the record that each sentence stands for. If nothing has
changed, the file is copied. Otherwise the format's ``revise`` makes the new file from an ``Edition``, and
``revising`` reads that back to learn what is lost. ``output`` puts the files of a download together.
"""

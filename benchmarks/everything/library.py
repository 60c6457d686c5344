"""The formats and the models, called from Python."""

import gc
from typing import Any

import numpy as np
from benchmarks.everything.corpus import Corpus
from benchmarks.everything.sheet import Timer

from treegloss import glosser, parser
from treegloss.formats import Output, read_file, writable
from treegloss.trees.constraints import Constraints


def run(corpus: Corpus, timer: Timer) -> None:
    for format in writable(corpus.kind):
        path = corpus.folder / f"written{format.extensions[0]}"
        gc.collect()  # What the last format left behind is not this one's work.
        with (
            timer.job(f"Write {format.name}"),
            Output(corpus.whole, format.name) as output,
            path.open("wb") as file,
        ):
            output.write(file)
        with timer.job(f"Read {format.name}"):
            assert sum(1 for _ in read_file(path, format.name, corpus.kind)) > corpus.size / 2

    module: Any = parser if corpus.is_trees else glosser
    module.warm_up()
    kind = parser.Parser if corpus.is_trees else glosser.Glosser
    with timer.job("Train"):
        model = kind.train(dict(enumerate(corpus.whole)))
    with timer.job("Copy the model through its arrays"):
        model = kind.from_arrays({name: np.array(array) for name, array in model.arrays().items()})
    if corpus.is_trees:
        timer.each("Suggest", lambda tree: model.parse(tree.words).tree, corpus.test)
        timer.each("List 50 trees", lambda tree: model.parse(tree.words).nbest(50), corpus.test)
        timer.each(
            "Rate a tree",
            lambda tree: model.parse(tree.words, Constraints.fixing(tree)).ratings(tree),
            corpus.test,
        )
    else:
        timer.each("Suggest", lambda sentence: model.suggest(sentence.unglossed()), corpus.test)
        timer.each("Segment and suggest", lambda sentence: model.suggest(corpus.bare(sentence)), corpus.test)
    new = dict(enumerate(corpus.test, corpus.size))
    timer.each("Learn", lambda key: model.learn(key, new[key]), new)
    timer.each("Forget", model.forget, new)

"""The obvious scikit-learn script for a table of one text column, with the terms that the service uses."""

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.task import Task

MOST_TERMS = 200_000


def train(training: str, held_out: str, out: str, characters: bool, least_rows: int) -> Task:
    """A term must be in `least_rows` rows: the service asks for two only if it has no room for all."""
    shared = {"sublinear_tf": True, "min_df": least_rows, "max_features": MOST_TERMS}

    def work() -> Pipeline:
        table = pd.read_csv(training)
        terms = TfidfVectorizer(token_pattern=r"\w+|\$", ngram_range=(1, 2), **shared)
        if characters:
            terms = make_union(terms, TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **shared))
        model = make_pipeline(terms, LinearSVC()).fit(table["text"], table["category"])
        joblib.dump(model, out)
        return model

    def accuracy(model: Pipeline) -> str:
        table = pd.read_csv(held_out)
        return f"{model.score(table['text'], table['category']):.2%}"

    return Task(work, accuracy)

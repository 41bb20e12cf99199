"""CatBoost with its defaults, from a CSV file to a fitted model."""

import pandas as pd
from catboost import CatBoostClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.task import Task

TERMS = 2000
FREE_TEXT_LENGTH = 40  # a column whose cells are longer on average is free text


def train(path: str, target: str) -> Task:
    def work() -> CatBoostClassifier:
        table = pd.read_csv(path)
        labels, categories = table.pop(target), []
        for name in table.select_dtypes(exclude="number"):
            table[name] = table[name].fillna("").astype(str)
            if table[name].str.len().mean() <= FREE_TEXT_LENGTH:
                categories.append(name)
                continue
            terms = TfidfVectorizer(max_features=TERMS).fit_transform(table.pop(name)).toarray()
            table = table.join(pd.DataFrame(terms).add_prefix(f"{name}_"))
        model = CatBoostClassifier(verbose=False, allow_writing_files=False)
        return model.fit(table, labels, cat_features=categories)

    return Task(work)

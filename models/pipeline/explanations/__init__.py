"""Why a row got its answer.

`single_model` puts an algorithm's own explanation in the table's terms. `sampled_shapley` and `words` need
nothing but a model's answers, so they also explain a blend and an embedded text.
"""

"""Fits a study's candidates fold by fold, and collects their out-of-fold answers.

From the inside out: `fitting` fits one fold, `across_folds` fits them all into an `OutOfFold`, and `search`
scores the candidates and picks the best. `members` does that for each classifier of a blend, `blending`
weighs them, and `finalists` chooses what to publish. `nested` repeats any such procedure within each fold,
and `parts` shares the folds among workers.
"""

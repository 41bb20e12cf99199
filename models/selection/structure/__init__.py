"""Finds what ties a table's rows together, so that the folds can keep apart what the future will.

The first of these that the table has, and that leaves something to validate on, decides the folds:

1. a `clock`: folds go forward in time;
2. `entities`: an entity's rows share a fold;
3. `copies`: a row and its copies share a fold.

Otherwise they are shuffled. A wrong guess costs as much as a miss, so whatever is only possible (another
date, a scattered ID, `neighbours` that are alike) changes no fold. `doubts` measures what it would change.
"""

from models.selection.structure.choice import choose_folds, evident_scheme

__all__ = ["choose_folds", "evident_scheme"]

"""Our side of each timed task. These modules run in a contender process."""

"""From the text of a cell to its value: numbers, dates and missing marks as people write them."""

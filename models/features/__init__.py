"""From a typed table to the matrix that algorithms fit: fitted on training rows, reapplied to any."""

"""What the classifiers have in common: their contract, parameter declarations and shared model parts."""

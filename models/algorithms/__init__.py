"""The registry: an algorithm is one module, with an `ALGORITHM`, and one line here."""

from models.algorithms import boosting, forest, knn, lda, linear_svm, logistic, perceptron, ridge, svm, tree
from models.algorithms.shared.contract import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    module.ALGORITHM.name: module.ALGORITHM
    for module in (knn, logistic, perceptron, linear_svm, svm, tree, lda, ridge, forest, boosting)
}

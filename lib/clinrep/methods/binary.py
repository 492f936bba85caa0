"""The scikit-learn chores shared by classifiers that give one risk per patient."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from clinrep.errors import InputError


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A subclass starts `fit` with `_training_data`, and supplies `_risk` or its own `predict_proba`."""

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        """Return the inputs as floats and the outcome as 0 and 1."""
        inputs, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, events = np.unique(labels, return_inverse=True)
        if len(self.classes_) == 1:
            raise InputError("The outcome has only one class. Supply patients with and without the event.")
        if len(self.classes_) > 2:
            raise InputError("Only binary classification is supported. Recode the outcome to two values.")
        return inputs, events

    def _risk(self, X: NDArray) -> NDArray:
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        risk = self._risk(validate_data(self, X, dtype=np.float64, reset=False))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> NDArray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

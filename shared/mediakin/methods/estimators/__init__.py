"""The papers' methods as scikit-learn estimators. `mediakin` exports them."""

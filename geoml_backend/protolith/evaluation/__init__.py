"""How well a model predicts rocks that it never saw."""

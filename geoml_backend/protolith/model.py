"""A trained protolith model, and its file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from lightgbm.basic import LightGBMError

from geoml_backend.files import FilePath
from geoml_backend.model_file import read_model, write_model
from geoml_backend.protolith.anchoring.anchors import Anchoring
from geoml_backend.protolith.inputs import DEFAULT_INPUTS, MIN_INPUTS, choose_inputs, keep_only
from geoml_backend.protolith.learning.estimator import Estimator
from geoml_backend.protolith.learning.mass_change import MassEstimator
from geoml_backend.protolith.learning.paper_recipe import PaperEstimator
from geoml_backend.protolith.learning.setting_classifier import SettingClassifier
from geoml_backend.protolith.reference.reference_range import ReferenceRange
from geoml_backend.protolith.storage import from_plain, to_plain
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN

KIND, FORMAT_VERSION = "protolith", 1
BUILT_IN = Path(__file__).with_name("young_basalts.geoml")


@dataclass(frozen=True, repr=False)
class ProtolithModel:
    """The optional parts are absent from the paper's recipe, and where the reference rocks could not teach them."""

    name: str
    about: dict[str, Any]  # credit, sources and validation scores
    settings: list[str]
    reference_range: ReferenceRange
    contents: Estimator | PaperEstimator
    contents_anchoring: Anchoring | None = None
    mass: MassEstimator | None = None
    mass_anchoring: Anchoring | None = None
    setting_classifier: SettingClassifier | None = None

    def __repr__(self) -> str:
        return f"<ProtolithModel {self.name!r}>"

    @property
    def reference_name(self) -> str:
        """What results call the rocks that it learnt from: `young` for the built-in model, else its own name."""
        return "young" if self.name.startswith("young basalts (") else self.name

    @property
    def min_inputs(self) -> int:
        return len(self.contents.inputs) if isinstance(self.contents, PaperEstimator) else MIN_INPUTS

    def chosen_inputs(self, immobile: str | list[str] | None) -> list[str]:
        offered = self.contents.inputs
        if immobile is not None:
            return choose_inputs(immobile, offered, self.min_inputs)
        default = [name for name in offered if name in DEFAULT_INPUTS]
        return default if len(default) >= self.min_inputs else offered

    def save(self, path: FilePath) -> None:
        write_model(path, KIND, FORMAT_VERSION, to_plain(self))


def load_protolith_model(model: ProtolithModel | FilePath | None = None) -> ProtolithModel:
    """The model in a file, or the built-in one."""
    if model is None:
        return _built_in()
    if isinstance(model, ProtolithModel):
        return model
    return read_model(model, KIND, FORMAT_VERSION, _built)


def _built(content: dict[str, Any]) -> ProtolithModel:
    """A trial estimate shows now, and not in the middle of a run, whether the parts fit together."""
    try:
        model = from_plain(ProtolithModel, content)
        logs = keep_only(model.reference_range.imagined[:1], model.chosen_inputs(None), model.contents.inputs)
        model.contents.predict(logs, np.array([NOT_GIVEN]), model.contents.outputs)
    except LightGBMError as error:
        raise ValueError("damaged trees") from error
    return model


@cache
def _built_in() -> ProtolithModel:
    return load_protolith_model(BUILT_IN)

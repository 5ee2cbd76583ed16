"""The models by name. To add one, implement `Model` and give it a line in `_ENTRIES`."""

from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from tsf_core.errors import UserError
from tsf_core.models.interface import Model

# A name, a label, and the class or function in this package that makes the model.
_ENTRIES = [
    ("precedent", "Precedent", "precedent.model:Precedent"),
    ("btf", "BTF", "btf.model:Btf"),
    ("btf-paper", "BTF, paper's settings", "btf.model:as_in_paper"),
    ("logistic", "Logistic regression", "baselines.classifiers:Logistic"),
    ("lasso", "LASSO", "baselines.classifiers:Lasso"),
    ("forest", "Random forest", "baselines.classifiers:Forest"),
    ("boosting", "Gradient boosting", "baselines.classifiers:Boosting"),
    ("matrix", "Matrix factorization", "baselines.soft_impute:SoftImpute"),
]
MODELS: dict[str, Model] = {
    name: resolve_name(f"{__package__}.{maker}")() for name, _, maker in _ENTRIES
}
LABELS = {name: label for name, label, _ in _ENTRIES}
HEADLINE = "precedent"


def configured(name: str, **changes: Any) -> Model:
    """A model of the catalogue with some settings changed. None leaves a setting as it is."""
    if name not in MODELS:
        raise UserError(f"There is no model named {name!r}. Choose from: {', '.join(MODELS)}.")
    changes = {setting: value for setting, value in changes.items() if value is not None}
    try:
        return type(MODELS[name])(**(MODELS[name].model_dump() | changes))
    except ValidationError as error:
        first = error.errors()[0]
        reason = "this model has none" if first["type"] == "extra_forbidden" else first["msg"]
        setting = " ".join(map(str, first["loc"])).replace("_", "-")
        raise UserError(f"Cannot set {setting} for {name}: {reason.lower()}.") from error


def _nearest(model: Model) -> tuple[str, dict[str, Any]]:
    """The catalogue's model that is most like this one, and the settings that differ."""
    changes = {
        name: {key: value for key, value in model if getattr(other, key) != value}
        for name, other in MODELS.items()
        if type(other) is type(model)
    }
    return min(changes.items(), key=lambda entry: len(entry[1]))


def describe(model: Model) -> dict[str, Any]:
    """JSON from which `configured` gives the same model back."""
    return {"name": _nearest(model)[0], **model.model_dump(mode="json")}


def label(model: Model) -> str:
    name, changes = _nearest(model)
    details = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in changes.items())
    return f"{LABELS[name]} ({details})" if details else LABELS[name]

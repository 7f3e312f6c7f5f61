"""Declared options as Processing parameters, and their values as the backend takes them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    NULL,
    QgsFeatureRequest,
    QgsProcessing,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ..catalog import LISTS, Analysis, Kind, Option
from ..layers.tables import LayerTable, crs_text

INPUT = "INPUT"
_DECIMAL = QgsProcessingParameterNumber.Type.Double


def file_filter(analysis: Analysis) -> str:
    return ";;".join(f"{suffix.upper()} files (*.{suffix})" for suffix in analysis.formats)


def parameter_for(option: Option) -> Any:
    name, label, optional = option.name.upper(), option.label, not option.required
    if option.kind in (Kind.TABLE, Kind.POLYGONS):
        types = QgsProcessing.SourceType
        accepted = types.TypeVector if option.kind is Kind.TABLE else types.TypeVectorPolygon
        parameter = QgsProcessingParameterFeatureSource(name, label, [accepted], optional=optional)
    elif option.kind is Kind.COLUMN:
        parameter = QgsProcessingParameterField(name, label, parentLayerParameterName=INPUT, optional=optional)
    elif option.kind is Kind.CHOICE:
        parameter = QgsProcessingParameterEnum(name, label, list(option.choices), defaultValue=0)
    elif option.kind is Kind.SWITCH:
        parameter = QgsProcessingParameterBoolean(name, label, defaultValue=False)
    elif option.kind is Kind.KILOMETRES:
        parameter = QgsProcessingParameterNumber(name, f"{label} (km)", _DECIMAL, optional=optional, minValue=0)
    elif option.kind is Kind.NUMBER:
        parameter = QgsProcessingParameterNumber(name, label, _DECIMAL, optional=optional)
    elif option.kind is Kind.COUNT:
        parameter = QgsProcessingParameterNumber(name, label, optional=optional, minValue=1)
    elif option.kind is Kind.CRS:
        parameter = QgsProcessingParameterCrs(name, label, optional=optional)
    elif option.kind is Kind.NEW_FILE:
        parameter = QgsProcessingParameterFileDestination(name, label, optional=True, createByDefault=False)
    elif option.kind in (Kind.FILE, Kind.FILES):
        parameter = QgsProcessingParameterFile(name, label, optional=optional, fileFilter="All files (*)")
    else:
        parameter = QgsProcessingParameterString(name, label, optional=optional)
    parameter.setHelp(option.help + " Put semicolons between several." * (option.kind in LISTS))
    if option.advanced:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def value_of(option: Option, algorithm: Any, parameters: dict[str, Any], context: Any) -> Any:
    """None for an option that was left empty."""
    given = (parameters, option.name.upper(), context)
    if option.kind is Kind.CHOICE:
        return list(option.choices.values())[algorithm.parameterAsEnum(*given)]
    if option.kind is Kind.SWITCH:
        return algorithm.parameterAsBoolean(*given) or None
    raw = parameters.get(option.name.upper())
    if raw is None or raw in ("", NULL):
        return None
    if option.kind in (Kind.TABLE, Kind.POLYGONS):
        source = algorithm.parameterAsSource(*given)
        if source is None:
            raise QgsProcessingException(algorithm.invalidSourceError(*given[:2]))
        source.setInvalidGeometryCheck(QgsFeatureRequest.InvalidGeometryCheck.GeometryNoCheck)
        is_part = isinstance(raw, QgsProcessingFeatureSourceDefinition)
        layer = algorithm.parameterAsVectorLayer({given[1]: raw.source if is_part else raw}, *given[1:])
        return LayerTable(layer, source, source.getFeatures, whole=not is_part)
    if option.kind in (Kind.KILOMETRES, Kind.NUMBER):
        return algorithm.parameterAsDouble(*given)
    if option.kind is Kind.COUNT:
        return algorithm.parameterAsInt(*given)
    if option.kind is Kind.CRS:
        return crs_text(algorithm.parameterAsCrs(*given))
    if option.kind in (Kind.FILE, Kind.FILES):
        return Path(algorithm.parameterAsFile(*given)).absolute()
    if option.kind is Kind.NEW_FILE:
        return Path(algorithm.parameterAsFileOutput(*given)).absolute()
    try:
        return option.from_field(algorithm.parameterAsString(*given)) or None
    except ValueError as error:
        raise QgsProcessingException(f"'{option.label}': {error}.") from None

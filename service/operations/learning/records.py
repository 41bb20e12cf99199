"""What is stored for a version beside its record: the artifact, which answers its callers."""

from typing import TypedDict

from models.pipeline.state import State
from models.selection.scoring.curves import Curves
from service.tables import StoredSchema


class PlotData(TypedDict):
    curves: Curves
    sample: State


class Artifact(TypedDict):
    fitted: State
    schema: StoredSchema
    plot_data: PlotData
    profile: State | None

"""The commands that list a version's plots, and draw one."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Annotated, NamedTuple, TypedDict, cast

from service.actor import Actor
from service.operations.access import command
from service.operations.jobs import digest_of
from service.operations.service import Service
from service.operations.shapes import OneOf
from service.plots.kinds import KINDS, Axes, chosen_axes, kinds_of
from service.plots.painter import Painter
from service.store.database.pages import Page, whole_page

_RELEASE = version("classifyd")


class Plot(TypedDict):
    kind: Annotated[str, OneOf(KINDS)]
    title: str
    svg: Annotated[str, "The path of the image."]
    png: str
    axes: Annotated[list[Annotated[str, OneOf(["x", "y"])]], "The axes that a query may choose."]
    choices: Annotated[list[str], "What those axes may show; the defaults come first."]


class PlotQuery(TypedDict, total=False):
    x: Annotated[str, "`regions`: the column across. `tuning`: the parameter."]
    y: Annotated[str, "`regions`: the column up."]


class Image(NamedTuple):
    tag: str  # the same for as long as the image is
    content: bytes | None  # None if the caller has it already


@cache
def _painter(niceness: int) -> Painter:
    return Painter(niceness)


@command("train")
def list_plots(service: Service, actor: Actor, ref: str) -> Page[Plot]:
    """List the plots that a version has."""
    model = service.cache.get(ref)
    _painter(service.settings.job_niceness).prepare()
    plots = [
        Plot(
            kind=kind,
            title=KINDS[kind].title,
            svg=f"/v1/models/{model.id}/plots/{kind}.svg",
            png=f"/v1/models/{model.id}/plots/{kind}.png",
            axes=list(KINDS[kind].axes),
            choices=KINDS[kind].choices(model),
        )
        for kind in kinds_of(model)
    ]
    return whole_page(plots)


@command("train")
def draw_plot(
    service: Service,
    actor: Actor,
    ref: str,
    kind: str,
    request: PlotQuery,
    format: str,
    has_copy: Callable[[str], bool],
) -> Image:
    """Draw a plot."""
    model = service.cache.get(ref)
    axes = chosen_axes(model, kind, cast(Axes, request))
    # A version's model never changes, so a caller need only ask whether it may still show its copy.
    tag = digest_of(_RELEASE, model.id, model.record["created_at"], kind, axes, format)[:32]
    if has_copy(tag):
        return Image(tag, None)
    painter = _painter(service.settings.job_niceness)
    return Image(tag, painter.draw(kind, KINDS[kind].content(model, axes), format))

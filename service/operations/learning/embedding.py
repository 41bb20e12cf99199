"""Embeds a job's texts before its fits begin, so that this shows progress and keeps to the time budget."""

import math
import time
from dataclasses import dataclass, field

from models.data.frame import Frame
from models.errors import AnswerWarning, InvalidInput
from models.features.blocks.embedding import embed_column
from models.features.sentence_encoder import sentence_encoder
from service.jobs import JobContext
from service.operations.learning.options import TrainingRequest
from service.operations.sentence_encoders import configured_encoder
from service.store.registry.records import NamedEncoder

SHARE_OF_TIME = 0.5  # the rest is for the fits
MOST_SECONDS_UNASKED = 600
_TEXTS_TO_JUDGE_PACE = 500


@dataclass(frozen=True)
class Embedded:
    """What came of trying to embed a job's texts."""

    encoder: NamedEncoder | None  # None if it was given up
    seconds: float
    warnings: list[AnswerWarning] = field(default_factory=list)


def embed_texts(context: JobContext, kind: str, request: TrainingRequest, frame: Frame) -> Embedded | None:
    """Embed the frame's texts if the request asks for that, or leaves it to `/v1/train`. Else return None."""
    asked = request.get("text", {}).get("embedding")
    is_offered = kind == "train-best" and bool(context.settings.embedding_model)
    if not frame.places("text") or not (is_offered if asked is None else asked):
        return None
    if not context.settings.embedding_model:
        raise InvalidInput(
            "`text.embedding` needs a sentence encoder. An operator names one in CLASSIFYD_EMBEDDING_MODEL.",
            field="text",
        )
    encoder = configured_encoder(context.store)
    began = time.monotonic()
    seconds = min(request.get("time_budget", math.inf), context.seconds_left()) * SHARE_OF_TIME
    try:
        _check_size(context, frame, encoder)
        _embed(context, frame, encoder, seconds if asked else min(seconds, MOST_SECONDS_UNASKED))
    except InvalidInput as refusal:
        if asked:
            raise
        warning = AnswerWarning("embedding_skipped", f"Texts were read by their words alone. {refusal}")
        return Embedded(None, time.monotonic() - began, [warning])
    return Embedded(encoder, time.monotonic() - began)


def _check_size(context: JobContext, frame: Frame, encoder: NamedEncoder) -> None:
    cells = len(frame) * len(frame.places("text")) * sentence_encoder(encoder["sha256"]).width
    if cells > (most := context.settings.max_encoded_cells):
        raise InvalidInput(
            f"The texts' vectors would take {cells:,} cells, over the limit of {most:,}. Use fewer rows.",
            field="text",
        )


def _embed(context: JobContext, frame: Frame, encoder: NamedEncoder, seconds: float) -> None:
    """Embed each text column, and give up as soon as the pace shows that `seconds` will not be enough."""
    columns = frame.places("text").values()
    total = sum(len(frame.levels[column]) for column in columns)
    began = time.monotonic()
    in_earlier_columns = 0

    def report(in_this_column: int) -> None:
        done = in_earlier_columns + in_this_column
        context.progress(done, total)
        spent = time.monotonic() - began
        needed = spent * total / done
        if needed > seconds and (done >= _TEXTS_TO_JUDGE_PACE or spent > seconds):
            raise InvalidInput(
                f"Embedding {total:,} texts would take about {needed:,.0f} s, and may take {seconds:,.0f} s: "
                "half of `time_budget` or of the job's time. Allow more, and set `text.embedding` to true.",
                field="time_budget",
            )

    for column in columns:
        embed_column(frame, column, encoder["sha256"], report)
        in_earlier_columns += len(frame.levels[column])

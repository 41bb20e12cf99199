"""Requests about stored things: lists and aliases."""

from marshmallow import fields
from marshmallow.validate import Range

from models.algorithms import ALGORITHMS
from service.api.schemas.tables import NAME_RULE
from service.operations.shapes.fields import Boolean, Choice, Integer, Matching, Schema, doc
from service.store.registry.names import NAME

JOB_STATUSES = ("queued", "running", "succeeded", "failed", "cancelled")
_VERSION = Range(1, 999_999_999)


class PageQuery(Schema):
    limit = Integer(validate=Range(1, 1000), load_default=100, metadata=doc("The most items in a page."))
    after = Matching(
        r"[A-Za-z0-9_.:|+-]{1,200}", "Must be a page's `next`.", metadata=doc("A page's `next`.")
    )


class VersionsQuery(PageQuery):
    classifier = Choice(*ALGORITHMS, metadata=doc("Only this classifier's."))


class ModelsQuery(VersionsQuery):
    prefix = Matching(NAME, NAME_RULE, metadata=doc("Only names that start so."))


class JobsQuery(PageQuery):
    status = Choice(*JOB_STATUSES, metadata=doc("Only jobs in this state."))


class AliasRequest(Schema):
    version = Integer(required=True, validate=_VERSION, metadata=doc("The version to point at."))
    expect: fields.Field[int] = Integer(
        allow_none=True,
        validate=_VERSION,
        metadata=doc("Answer 409 unless the alias points at this version now; null: unless it is new."),
    )
    force = Boolean(
        metadata=doc("Move it even to a version with other columns, target, classes or `positive`.")
    )


class ForceQuery(Schema):
    force = Boolean(
        load_default=False, metadata=doc("Delete it even if a rollback or the prediction log needs it.")
    )


class RollbackRequest(Schema):
    expect = Integer(required=True, validate=_VERSION, metadata=doc("The version it points at now."))

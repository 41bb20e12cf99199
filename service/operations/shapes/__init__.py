"""Each request and answer is declared once, as a TypedDict. Its marshmallow schema is derived from that.

    class PageQuery(TypedDict):
        limit: Annotated[int, Range(1, 1000), Default(100), "The most items in a page."]

After its type, a field may have a description, marshmallow's validators, a `Pattern`, a `Default` or an
`Assumed` value. Where the type cannot say what is allowed, it may name a field class or a schema to use.
"""

from marshmallow.validate import Length, OneOf, Range

from service.operations.shapes.schemas import Assumed, Default, Pattern, check, load, schema_of

__all__ = ["Assumed", "Default", "Length", "OneOf", "Pattern", "Range", "check", "load", "schema_of"]

"""The prediction log: every answer of a model name, and the outcomes that arrive later.

A web worker appends each answered call to a local file before it replies (`journal`, `journal_format`).
`sealing` turns closed journals into Parquet files in the blob store (`segments`, `segment_format`), each with
a row in the database (`catalogue`). So an outage of the database or of S3 stops no prediction. `upkeep`
merges, expires and erases.

Whether a row came before an erasure, or before its model was deleted, is never judged by a clock. Journals
and jobs carry a *revision*: the count of the registry's changes that their machine had seen.
"""

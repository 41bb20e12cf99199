"""The prediction log: every answer of a model name, and the outcomes that arrive later.

A web worker appends each answered call to a local file before it replies (`journal`, in the form of
`records`). Closed journals become Parquet files in the blob store (`segments`), each with a row in the
database (`catalogue`). So an outage of the database or of S3 stops no prediction.
"""

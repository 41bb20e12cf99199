"""matplotlib figures from plain values. Only the helper process imports these modules."""

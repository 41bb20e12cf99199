"""Compiled passes over the bytes of regular delimited text and JSON, which hold no GIL.

One pass notes where each cell starts and reads those that are bare numbers. A scanner gives up at anything
irregular, faults included; a general reader then answers, so that the two differ in nothing but time.
"""

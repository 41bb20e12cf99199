from service.tables.formats.decoding import text_lines

__all__ = ["text_lines"]

"""From bytes to text."""

# What spreadsheets and editors save. With rarer ones in the running, short files are misread.
_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)


def encoding_of(content: bytes) -> str | None:
    """None if it isn't text."""
    import chardet  # Slow to load, and most commands never need it.

    return chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_USUAL)[
        "encoding"
    ]

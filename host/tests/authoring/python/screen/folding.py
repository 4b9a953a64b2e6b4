import unicodedata


def fold(text):
    from anyascii import anyascii

    return anyascii(unicodedata.normalize("NFKC", text)).casefold()

"""The text of a PDF, through LangChain's document loader."""

import warnings

from kairo.errors import InvalidInputError

MAX_PAGES = 1_000


def read_pdf(data: bytes) -> str:
    with warnings.catch_warnings(action="ignore"):  # langchain-community warns on import that it is sunset.
        from langchain_community.document_loaders.parsers.pdf import PyPDFParser
    from langchain_core.documents.base import Blob

    pages = []
    try:
        for page in PyPDFParser().lazy_parse(Blob.from_data(data)):
            if page.metadata["total_pages"] > MAX_PAGES:
                raise InvalidInputError(f"The PDF has more pages than the limit of {MAX_PAGES:,}.")
            pages.append(page.page_content)
    except InvalidInputError:
        raise
    except Exception as error:  # On a damaged file, pypdf passes on whatever its parts raise.
        raise InvalidInputError("The PDF is damaged or has a password. Save it as plain text.") from error
    if not "".join(pages).strip():
        raise InvalidInputError("The PDF holds pictures but no text. Save it as plain text.")
    return "\n".join(pages)

"""The text of a PDF, through LangChain's document loader."""

import logging
import warnings
from collections.abc import Iterator

from kairo.errors import InvalidInputError
from kairo.imports import LANGCHAIN

MAX_PAGES = 1_000


def read_pdf(data: bytes) -> str:
    return "\n".join(pdf_pages(data))


def pdf_pages(data: bytes) -> Iterator[str]:
    # langchain-community warns on import that it is sunset.
    with LANGCHAIN, warnings.catch_warnings(action="ignore"):
        from langchain_community.document_loaders.parsers.pdf import PyPDFParser
        from langchain_core.documents.base import Blob
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It reports each fault that it mends.
    has_text = False
    try:
        for page in PyPDFParser().lazy_parse(Blob.from_data(data)):
            if page.metadata["total_pages"] > MAX_PAGES:
                raise InvalidInputError(f"The PDF has more pages than the limit of {MAX_PAGES:,}.")
            has_text |= bool(page.page_content.strip())
            yield page.page_content
    except InvalidInputError:
        raise
    except FileNotDecryptedError as error:
        raise InvalidInputError("The PDF is encrypted with a password. Save a copy without one.") from error
    except LimitReachedError as error:
        raise InvalidInputError(
            "A page of the PDF is too large once unpacked. Save it as plain text."
        ) from error
    except Exception as error:  # On a damaged file, pypdf passes on whatever its parts raise.
        raise InvalidInputError("The PDF is damaged or cut off. Save or download it again.") from error
    if not has_text:
        raise InvalidInputError(
            "The PDF holds pictures but no text, as a scanned one does. Run text recognition (OCR) on it first."
        )

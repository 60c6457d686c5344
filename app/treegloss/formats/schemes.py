"""Reading a scheme's JSON file."""

import json

from treegloss.errors import UserError
from treegloss.search import checks
from treegloss.search.values import Searchable
from treegloss.trees.scheme import InvalidScheme, Scheme

MAX_BYTES = 2**20


def read_scheme(content: bytes, name: str, searchable: Searchable) -> tuple[Scheme, list[str]]:
    """The scheme in a file, and the parts that the file has. Its checks must suit this kind of analysis."""
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES // 2**20} MB, the limit for a scheme.")
    try:
        data = json.loads(content)
        json.dumps(data, ensure_ascii=False).encode()  # Half a surrogate pair could never be shown.
        scheme = Scheme.from_json(data)
        checks.validate(scheme.checks, searchable)
    except json.JSONDecodeError as error:
        raise UserError(f"{name}, line {error.lineno}: {error.msg}. A scheme is a JSON file.") from error
    except (UnicodeError, RecursionError) as error:
        raise UserError(f"{name} is not a scheme in JSON, saved as Unicode text.") from error
    except InvalidScheme as error:
        raise UserError(f"{name}: {error}") from error
    return scheme, list(data)

"""The one failure that a user can fix. Any other exception is a bug."""

import re

_URL_PASSWORD = re.compile(r"(://[^/\s:]*:)[^\s]*@")
_PASSWORD_PARAMETER = re.compile(r"([?&](?:ssl)?password=)[^&\s]+", re.IGNORECASE)


class UserError(Exception):
    """Its message names the cause and the way out, and is shown as it is."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


def without_passwords(text: str) -> str:
    """Mask the password of each URL in the text."""
    return _PASSWORD_PARAMETER.sub(r"\1***", _URL_PASSWORD.sub(r"\1***@", text))

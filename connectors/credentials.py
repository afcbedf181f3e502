"""Keeps the secrets that URLs may hold out of messages, logs and tables."""

import re

# In a file's or an object's URL, `@` is part of a name.
_USER_PART = re.compile(r"(?<=://)(?<!s3://)(?!/)[^\s]*@")


def without_credentials(text: str) -> str:
    return _USER_PART.sub("", text)

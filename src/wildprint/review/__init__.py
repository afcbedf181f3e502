"""The review pages: a local web app in which people confirm, name and correct identities."""

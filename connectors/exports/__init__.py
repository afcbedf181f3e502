"""The files that ecologists analyse and share. docs/reference/exports.md describes each format."""

"""The version of a project's layout on disk. Raising it takes a migration and a test that opens the older one."""

FORMAT_VERSION = 1

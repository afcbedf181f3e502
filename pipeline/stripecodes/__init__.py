"""StripeCodes (Lahiri, Tantipathananandh, Warungu, Rubenstein and Berger-Wolf 2011)."""

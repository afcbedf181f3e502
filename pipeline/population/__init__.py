"""From unmatched encounters to proposed individuals, once a person has picked the species."""

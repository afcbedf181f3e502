"""How the prints of one trail are pooled, in the views and in `evaluate` alike."""

POOLING_POWER = 0.35  # n prints weigh as n to this power, since prints of a trail are not independent
MATCHED_AT = 0.97
NEW_AT = 0.95

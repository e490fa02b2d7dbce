"""`timbrel tune`: the smallest model that stays within a given drop in accuracy."""

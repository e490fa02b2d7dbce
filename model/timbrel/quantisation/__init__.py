"""What rounding to integers costs, stage by stage, and rounding again to another width."""

"""One module for each feature's race with Cycles. bench/feature_race.py is the command."""

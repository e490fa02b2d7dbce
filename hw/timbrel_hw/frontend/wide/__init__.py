"""The MFCC core of the `fast` profile: a stage for each pass, all at work at once."""

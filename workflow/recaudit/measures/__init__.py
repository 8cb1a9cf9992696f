"""What is measured of any slates. Each of `NAMES` is a file here, with a `MEASURE`."""

NAMES = ("concentration", "popularity", "calibration", "novelty", "heard", "clicks", "length", "shares")

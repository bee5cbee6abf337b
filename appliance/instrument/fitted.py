"""The predictor's constants. They act together, and `python -m tools.fit` writes their values.

Distances are in cents, and the volume hand's height is scaled to match. A triple holds the values
for 120, 60 and 30 frames a second.
"""

# The Kalman filter
VIBRATO_RAD_PER_S = 29.7  # the motion model oscillates at this rate
DAMPING_PER_S = 28.8  # of the acceleration
PROCESS_NOISE = 126000.0  # the random walk of acceleration, in cents / s^2 / sqrt(s)
ACCELERATION_GAIN = 1.71  # restores the acceleration that damping takes from a steady vibrato
LEADS_S = (0.0275, 0.0403, 0.0486)  # the furthest that it predicts

# A hand at rest
REST_GAP = 2.66  # it is averaged until it is this far from the average, over the root of its noise
MEMORY_S = 0.223  # how long a movement is remembered

# A vibrato
LEAST_SWING = 0.0313  # the mean speed in the rarer direction over the top speed, where one begins
SWING_RANGE = 0.127  # how much more of that makes it certain
SLOW_PER_S = 80.0  # added to the top speed, so that noise is no vibrato
CREST_MEMORY_S = 1.24
MISSED_CREST_PER_S2 = 62.4  # a crest between frames is higher by this x interval^2 x the width

# A move to a note
SMALL_MOVE = 28.8  # no smaller move is predicted, and one of twice this size is in full
ONWARD_S = 0.0188  # at an even speed, it is carried on for this long
SURGE_FROM = (0.968, 1.21, 6.78)  # a step of this many times the one before is a surge
SURGE_MARGIN = 4.52  # if it is also this much longer
SURGE_GAINS = (2.85, 3.11, 2.18)  # the speed of the surge counts this many times over
# Prediction falls by this power of the last step over the one before.
BRAKING_POWERS = (4.28, 3.79, 2.96)
EARLY_BRAKING_POWER = 0.802  # the same, for the third last step over the second last
STEP_FLOOR = 1.71  # added to each step in those ratios, so that noise does not sway them
LEAP_PER_S = 1830.0  # a move of this top speed brakes with half the powers

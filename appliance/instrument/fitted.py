"""The predictor's constants. They act together, and `python -m tools.fit` writes their values.

Distances are in cents, and the volume hand's height is scaled to match. A triple holds the values
for 120, 60 and 30 frames a second.
"""

# The Kalman filter
VIBRATO_RAD_PER_S = 29.2  # the motion model oscillates at this rate
DAMPING_PER_S = 26.1  # of the acceleration
PROCESS_NOISE = 110000.0  # the random walk of acceleration, in cents / s^2 / sqrt(s)
ACCELERATION_GAIN = 1.69  # restores the acceleration that damping takes from a steady vibrato
LEADS_S = (0.0275, 0.0401, 0.0455)  # the furthest that it predicts

# A hand at rest
REST_GAP = 2.13  # it is averaged until it is this far from the average, over the root of its noise
MEMORY_S = 0.186  # how long a movement is remembered

# What is remembered is limited by the swing, a measure of speed that is low only at rest.
TOP_PER_SWING = 8.89  # times the swing, the highest that the top speed can be
WIDEST_S = 0.218  # times the swing, the furthest that a crest can be

# A vibrato
BOTH_WAYS = 0.0356  # the mean speed in the rarer direction over the top speed, where one begins
BOTH_WAYS_RANGE = 0.141  # how much more of that makes it certain
SLOW_PER_S = 82.6  # added to the top speed, so that noise is no vibrato
CREST_MEMORY_S = 1.24
MISSED_CREST_PER_S2 = 54.0  # a crest between frames is higher by this x interval^2 x the width

# A move to a note
SMALL_MOVE = 27.5  # no smaller move is predicted, and one of twice this size is in full
ONWARD_S = 0.0171  # at an even speed, it is carried on for this long
SURGE_FROM = (0.604, 1.11, 4.43)  # a step of this many times the one before is a surge
SURGE_MARGIN = 15.3  # if it is also this much longer
SURGE_GAINS = (3.47, 4.17, 2.48)  # the speed of the surge counts this many times over
# Prediction falls by this power of the last step over the one before.
BRAKING_POWERS = (3.81, 3.7, 3.6)
EARLY_BRAKING_POWER = 0.777  # the same, for the third last step over the second last
STEP_FLOOR = 1.61  # added to each step in those ratios, so that noise does not sway them
LEAP_PER_S = 1740.0  # a move of this top speed brakes with half the powers

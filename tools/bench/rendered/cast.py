"""The people and rooms of the films: light to dark skin, under plain and cluttered ceilings."""

from tools.bench.rendered.script import Stage

BEAMS = Stage("beams", 5, "brown_photostudio_01_up01")  # dark skin, bare arms, a plain ceiling
TUBES = Stage("tubes", 6, "brown_photostudio_01_up03", fps=120)  # light skin, a pale ceiling
WORKSHOP = Stage("workshop", 8, "autoshop_01_up00")  # skylights and girders
PORCH = Stage("porch", 2, "legado_mediterraneo_up07")  # brick and plaster in the skin's colours
DOORWAY = Stage("doorway", 1, "legado_mediterraneo_up04")  # wood and glass, dark sleeves

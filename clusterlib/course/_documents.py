"""Short texts to cluster. A language model wrote them for this course, and they report no real event."""

import pandas as pd

_TEXTS = {
    "Late winner": "A late goal won the match for the home team.",
    "First light": "The new telescope caught the light of a distant star.",
    "Quick sauce": "Melt the butter in a pan, and stir the flour into the sauce.",
    "Cup final": (
        "The team went into the match without a goal in three games. The coach changed two players, and "
        "the team scored a goal in each half. After the match the coach praised the players, and said that "
        "the second goal was the best that the team had scored all season."
    ),
    "A planet found": (
        "A planet has been found in orbit around a nearby star. The light of the star dims each time the "
        "planet crosses it, and the telescope has seen that light dim six times. The orbit is so close to "
        "the star that the planet is too hot for water."
    ),
    "Plain bread": (
        "Mix the flour, water and salt into a dough. Rub in the butter, and add flour until the dough is "
        "smooth. Leave the dough to rise while the oven heats. Dust it with flour and salt, and bake it in "
        "the hot oven until the crust is brown."
    ),
    "New coach": "The players met their new coach before the first match of the season.",
    "Two moons": "Two small moons orbit the planet, too faint for a small telescope.",
    "Shortbread": "Rub the butter into the flour and sugar, and bake in a low oven.",
    "Injury news": "Two players will miss the match, and the team has no spare keeper.",
    "Old light": "Light from the farthest star in the galaxy is older than our planet.",
    "Onion soup": "Brown the onions in butter in a deep pan, then add water and salt.",
    "A draw": "The keeper let in one goal, but his team scored too, and the match was drawn.",
    "Comet returns": "The comet's orbit brings it back this winter, in reach of any telescope.",
    "Roast potatoes": "Toss the potatoes in butter and salt, and roast them in a hot oven.",
    "A rising star": "The young star of the club shone under the lights, in an orbit of her own.",
}


def documents() -> pd.Series:
    """Sixteen short, model-written texts on football, astronomy and cooking, indexed by title.

    >>> documents()["Late winner"]
    'A late goal won the match for the home team.'
    """
    return pd.Series(_TEXTS, name="text")

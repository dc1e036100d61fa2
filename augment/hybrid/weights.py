"""How many texts a row counts as, by default. Apart from the corpus, so that --help need not import it."""

LAY_WEIGHT = 5.0
GLOSSARY_WEIGHT = 3.0

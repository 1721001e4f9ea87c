"""The few words that are known before any data is seen. Small files cannot teach them in time."""

import re

# The first of each line stands for the others.
_COLOURS = """black schwarz noir noire negro negra nero zwart czarny preto
white weiss blanc blanche blanco blanca bianco wit branco
grey gray grau gris grigio grijs szary
silver silber argent plata argento zilver srebrny
red rot rouge rojo roja rosso rood czerwony
blue blau bleu bleue azul blu blauw niebieski
green grun vert verte verde groen zielony
yellow gelb jaune amarillo giallo geel"""
_GARMENTS = "s small\nm medium\nl large\nxs xsmall\nxl xlarge\nxxl xxlarge 2xl\nxxxl 3xl"

COLOURS, GARMENT_SIZES = (
    {line.split()[0] for line in s.splitlines()} for s in (_COLOURS, _GARMENTS)
)
SYNONYMS = {
    word: line.split()[0]
    for line in f"{_COLOURS}\n{_GARMENTS}".splitlines()
    for word in line.split()
}
EXTRA = re.compile(r"(?:\bextra[ -]|(?:\b|(?<=\bx))x-)(?=small|large)", re.IGNORECASE)

# After a model's number, makers everywhere use these for another edition of it.
EDITIONS = "pro", "plus", "max", "mini", "ultra", "lite"
AFTER_A_MODEL = re.compile(rf"(?<!\S)[^\s=~]*\d[^\s=~]*(?: ({'|'.join(EDITIONS)}))+(?! hd)(?!\S)")

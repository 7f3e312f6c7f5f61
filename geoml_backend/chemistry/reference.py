"""Reference compositions that diagrams are normalised to."""

from geoml_backend.chemistry.elements import OXIDE_FORMULAS, PPM_PER_PERCENT, cation_fraction

PRIMITIVE_MANTLE_SOURCE = "Sun & McDonough (1989)"

# Sun & McDonough (1989), Geol. Soc. London Spec. Publ. 42, 313–345, doi:10.1144/GSL.SP.1989.042.01.19: ppm of the
# element, most incompatible first. Read from GCDkit (inst/spider.data, "Primitive Mantle Long") and checked against
# pyrolite (PM_SunMcDonough1989.csv). The two agree but for Cs and Pb, where pyrolite has 0.032 and 0.185; GCDkit's
# pair is kept, because with it fresh oceanic basalts plot smoothly through both elements.
_PRIMITIVE_MANTLE_PPM = {
    "Cs": 0.0079, "Rb": 0.635, "Ba": 6.989, "Th": 0.085, "U": 0.021, "Nb": 0.713, "Ta": 0.041, "K2O": 250.0,
    "La": 0.687, "Ce": 1.775, "Pb": 0.071, "Pr": 0.276, "Sr": 21.1, "P2O5": 95.0, "Nd": 1.354, "Sm": 0.444,
    "Zr": 11.2, "Hf": 0.309, "Eu": 0.168, "TiO2": 1300.0, "Gd": 0.596, "Tb": 0.108, "Dy": 0.737, "Li": 1.6,
    "Y": 4.55, "Ho": 0.164, "Er": 0.48, "Tm": 0.074, "Yb": 0.493, "Lu": 0.074,
}  # fmt: skip

# In the units of the standard frame: oxides in wt%, the rest in ppm.
PRIMITIVE_MANTLE = {
    analyte: ppm / PPM_PER_PERCENT / cation_fraction(analyte) if analyte in OXIDE_FORMULAS else ppm
    for analyte, ppm in _PRIMITIVE_MANTLE_PPM.items()
}
SPIDER_ORDER = tuple(PRIMITIVE_MANTLE)

"""Languages, by Tesseract's codes."""

import re

# Those whose whole alphabet RapidOCR's recogniser has. It lacks Greek's and Vietnamese's accents.
RAPIDOCR_LANGUAGES = frozenset(
    """afr bos bre cat ces chi_sim chi_sim_vert chi_tra chi_tra_vert cos dan deu eng epo est eus fao
    fil fin fra fry gla gle glg hat hrv hun ind isl ita jpn jpn_vert kmr lat lav lit ltz mlt mri msa
    nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb""".split()  # noqa: SIM905
)
_SHORT_CODES = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ar:ara bg:bul bn:ben cs:ces da:dan de:deu el:ell en:eng es:spa fa:fas fi:fin fr:fra
        he:heb hi:hin hu:hun id:ind it:ita ja:jpn ko:kor nl:nld no:nor pl:pol pt:por ro:ron ru:rus
        sv:swe th:tha tr:tur uk:ukr ur:urd vi:vie zh:chi_sim""",
    )
)


def language_codes(language: str | None) -> list[str]:
    """The codes in a string such as "eng+rus". Common ISO 639-1 codes are understood too."""
    return [_SHORT_CODES.get(code, code) for code in re.findall(r"[^+,\s]+", language or "")]

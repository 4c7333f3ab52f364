"""Printed prose made more like letters: old spellings, short forms and broken words."""

import random
import re
from collections.abc import Iterable, Iterator

_SPELLINGS = {
    "en": (
        r"(?<=\w\w\w)ed\b>'d \band\b>& \bwhich\b>wch \byour\b>yr \bwould\b>wd \bshould\b>shd "
        r"\bcould\b>cd \breceived\b>recd \bshow>shew (?<=\w\w\w)ic\b>ick \bthough\b>tho' "
        r"\bthrough\b>thro' \buntil\b>untill (?<=\w\w)our\b>or \bconnect>connex \bchoose>chuse "
        r"\bcomplete>compleat \bit's\b>'tis \bexpense>expence \bsurprise>surprize "
        r"\b(?=the\b)th>y \band\b>& (?<=\bMr)\.> (?<=\bMrs)\.> ,>"
    ),
    "fr": (
        r"ai(?=(s|t|ent)\b)(?<!\b[mfs]ai)(?<!jamai)>oi "
        r"(?<=[ao])i\b>y (?<=\w[lc]u)i\b>y \bici\b>icy "
        r"(?<=\w\w[ae]n)ts\b>s [éè]>e à>a êt>est êm>esm ôt>ost [î]>i û>u â>a \bsav>sçav "
        r"(?<=\w\w)és\b>ez \btemps\b>tems \bet\b>& connai>connoi"
    ),
    "de": r"(?<=\w)ei\b>ey \bsein\b>seyn ß>ss \bt(?=[aäeou])>th "
    r"\bk(?=[ao]m)>c \bund\b>u. ier(?=en|t)>ir",
    "it": r"\buom>huom \bav(?=[eu])>hav \bora\b>hora zion>tion "
    r"\bed?\b>et ii\b>j (?<=[aeo])i(?=[aeo])>j é>è",
    "es": r"\bcu(?=[ae])>qu j(?=[aeo])>x z(?=[aou])>ç á>a é>e í>i "
    r"ó>o (?<=[aeiou])b>v \bque\b>q \bhac>haz",
    "pt": r"(?<=\w)i\b>y \bum>hum \bé\b>he ão\b>am á>a ê>e í>i "
    r"\bque\b>q (?<=[aeiou])s(?=[aeiou])>z",
    "nl": r"ij>y aa>ae (?<=[aeiounlr])k>ck \bz>s \ben\b>ende "
    r"(?<=\w)d\b>dt \bge>ghe (?<=[oe])[oe]\b> sch\b>s",
    "la": r"ae>e ae>æ (?<=\w)v>u \bi(?=[aeou])>j ii\b>ij ti(?=[aou])>ci \bet\b>& \bu>v",
}
_DATES = {
    "en": "January February March April May June July August September October November December "
    "Jan. Jany Feb. Feby Aug. Sept. Oct. Nov. Dec.",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre "
    "7bre 8bre 9bre Xbre",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
    "dicembre",
    "es": "enero febrero marzo abril mayo junio julio agosto "
    "septiembre octubre noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto "
    "setembro outubro novembro dezembro",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "la": "Januarii Februarii Martii Aprilis Maii Junii Julii Augusti Septembris Octobris "
    "Novembris Decembris",
}
_FORMULAS = {
    "en": "Dear Sir,|My dear Sir|Sir,|Gentlemen,|I have the honour to be, Sir, your most obedient "
    "humble Servant|I am Sir your most obedt. Servt.|Yours very truly|Yours affectionately|"
    "I received your Letter of the 10th instant|your favour of the 3d ulto.|Esqr.|&c.|viz.|P.S.",
    "fr": "Monsieur,|Mon cher ami,|J'ai l'honneur d'être, Monsieur, votre très humble et très "
    "obéissant serviteur|Veuillez agréer l'assurance de mes sentiments distingués|Mr|Mme|Mlle|&c.",
    "de": "Sehr geehrter Herr,|Lieber Freund,|Hochachtungsvoll|Ihr ergebenster Diener|Ew.|d. M.",
    "it": "Illustrissimo Signore,|Carissimo amico,|Devotissimo e obbligatissimo servitore|"
    "V.S. Ill.ma|Sig.r|Le bacio le mani",
    "es": "Muy Señor mío:|Querido amigo:|Dios guarde a V. muchos "
    "años|Su seguro servidor|Sr. D.|Vmd.",
    "pt": "Ill.mo e Ex.mo Senhor|Meu caro amigo,|Deus guarde a V. Ex.a|De V. muito obrigado|Snr.",
    "nl": "Mijnheer,|Waarde vriend,|Weledele Heer,|Uw dienstwillige dienaar|UEd.|Hoogachtend",
    "la": "In nomine Domini amen|Anno Domini|baptizatus est filius legitimus|Vale.",
}
_OLD_SHARE = 0.25
_LONG_WORD = re.compile(r"\b\w{2,}[aeiouy](?=[^\Waeiouy][aeiouy]\w)")


def as_written(paragraphs: Iterable[str], language: str) -> Iterator[str]:
    """An old writer has some of the old habits, and not all."""
    rng = random.Random(0)
    rules = [rule.split(">") for rule in _SPELLINGS[language].split()]
    for text in paragraphs:
        if rng.random() < _OLD_SHARE:
            for pattern, old in rules:
                text = re.sub(pattern, old, text) if rng.random() < 0.5 else text
            if language == "en" and rng.random() < 0.4:
                text = re.sub(
                    r"\b(the|my|your|an?|of) ([a-z])", lambda m: f"{m[1]} {m[2].upper()}", text
                )
        yield _LONG_WORD.sub(lambda word: word[0] + "- " * (rng.random() < 0.03), text)
        if rng.random() < 0.01:
            yield rng.choice(_FORMULAS[language].split("|"))
        if rng.random() < 0.02:
            yield _date(language, rng)


def _date(language: str, rng: random.Random) -> str:
    day, year = rng.randint(1, 31), rng.randint(1600, 1999)
    month = rng.choice(_DATES[language].split())
    if language == "en" and rng.random() < 0.7:
        ending = {1: "st", 2: "nd", 3: "rd"}.get(day % 10 if day // 10 != 1 else 0, "th")
        return rng.choice([f"{month} {day}{ending} {year}", f"{day}{ending} {month} {year}"])
    link = " de " if language in ("es", "pt") else " "
    return link.join([str(day), month, str(year)])

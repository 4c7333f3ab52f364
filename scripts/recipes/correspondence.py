"""What English letters and records have and books lack: datelines, addresses, names and sums."""

import random
import re
from collections.abc import Iterable, Iterator

_MONTHS = (
    "January|Jan|Jany February|Feb|Feby March|Mar|Mch April|Apr|Apl May June July August|Aug|Augt "
    "September|Sept|Sep|Septr October|Oct|Octr November|Nov|Novr December|Dec|Decr"
)
_STATES = (
    "Alabama|Ala Arkansas|Ark California|Cal Connecticut|Conn|Ct Delaware|Del Florida|Fla "
    "Georgia|Ga Illinois|Ill|Ills Indiana|Ind Iowa Kansas|Kan Kentucky|Ky Louisiana|La Maine|Me "
    "Maryland|Md Massachusetts|Mass Michigan|Mich Minnesota|Minn Mississippi|Miss Missouri|Mo "
    "N.H. N.J. N.Y. New_York N._Y. N.C. Ohio|O Pennsylvania|Pa|Penn|Penna R.I. S.C. Tennessee|Tenn "
    "Texas Vermont|Vt Virginia|Va Wisconsin|Wis D.C. D._C. England Scotland Ireland Canada"
)
_GIVEN_NAMES = (
    "William|Wm John|Jno James|Jas George|Geo Thomas|Thos Charles|Chas Joseph|Jos Robert|Robt "
    "Samuel|Saml Benjamin|Benj Richard|Richd Edward|Edwd Daniel|Danl Alexander|Alexr Henry David "
    "Nathaniel|Nathl Frederick|Fredk Isaac Jacob Abraham Peter Andrew Francis Lewis Stephen Albert "
    "Mary Sarah Elizabeth|Eliza Anna Ann Margaret Jane Martha Susan Catherine Ellen Emma Harriet"
)
_PHRASES = {
    "title": "Mr|Mr.|Mr.|Mrs|Mrs.|Miss|Dr|Dr.|Rev.|Revd|Hon.|Hon|Honble|Capt.|Capt|Col.|Col|Gen.|"
    "Genl|Maj.|Lieut.|Lt.|Prof.|Judge|Messrs|Gov.",
    "rank": "Esq|Esq.|Esqr|Jr.|M.D.|& Co.|& Co|& Son|Clerk|Secretary|Secy|President|Treasurer|"
    "Agent|Atty|Chairman|Editor|Proprietor|Comdg|Capt. Comdg|Adjt. Genl.|Q.M.|Justice of the Peace",
    "greeting": "Dear Sir|Dear Sir|My dear Sir|Sir|Dr Sir|Gentlemen|Dear Madam|Dear Friend|"
    "My dear Friend|Respected Friend|Dear Mother|Dear Father|Dear Brother|Dear Sister|My dear Wife|"
    "Dear Cousin|My dear {title} {surname}|Dear {title} {surname}|Dear {given}|My dear {given}",
    "opening": "Your letter of the {day} {when} {came}|Yours of the {day} {when} {came}|"
    "Your favor of the {day} {when} {came}|Your kind letter of {month} {day} {came}|"
    "In reply to yours of the {day} {when} I|I have the honor to acknowledge the receipt of your|"
    "I have the honor to {inform}|I take the liberty of writing to you|Enclosed please find {sum}|"
    "I herewith enclose|I take my pen in hand to let you know that I am well|"
    "I beg leave to {inform}|Please send me|Will you be so kind as to|I recd your letter",
    "inform": "inform you that|report that|request that|state that|transmit herewith|enclose",
    "when": "inst.|inst|instant|ult.|ulto|ultimo",
    "came": "came duly to hand|was duly received|is received and|is at hand|was recd|has been "
    "received and contents noted|reached me",
    "closing": "Yours truly|Yours very truly|Very truly yours|Truly yours|Yours respectfully|"
    "Very respectfully|Respectfully yours|Very Respy|Yours sincerely|Sincerely yours|Yours &c|"
    "Faithfully yours|Ever yours|Your friend|Your affectionate {kin}|Your affect. {kin}|"
    "Your obedient servant|Your Obt. Servt.|Your obt servt|I remain yours truly|With kind regards|"
    "I am very respectfully your obedient servant|Believe me very truly yours|Give my love to all",
    "kin": "son|daughter|brother|sister|friend|father|mother|husband|wife|cousin",
    "record": "Received of {name} the sum of {sum}|Recd payment|Pay to the order of {name} {sum}|"
    "This is to certify that {name} of {town}|I hereby certify that the above is a true copy|"
    "Sworn and subscribed before me this {day} day of {month} {year}|State of {state}|"
    "Know all men by these presents that I {name} of the County of {town}|County of {town}|"
    "In witness whereof I have hereunto set my hand and seal|in the year of our Lord {year}|"
    "To cash paid {name} {sum}|By balance {sum}|for value received|No. {number}|No {number}|"
    "Head Quarters {day} Regt {state} Vols|Special Orders No. {number}|By order of {name}|P.S.",
    "street": "Street|St.|St|Avenue|Ave.|Place|Square|Road",
    "sum": "${number}|${number}.00|${small}.{small}|£{number}|£{small}.{digit}.{digit}|"
    "{small} dollars|{amount} dollars|{amount} Dollars|{amount} pounds|{small} cts",
    "amount": "one|two|five|ten|twenty|twenty five|fifty|one hundred|two hundred|one thousand",
    "name": "{given} {surname}|{given} {initial} {surname}|{initial} {initial} {surname}|"
    "{initial} {surname}|{title} {surname}|{title} {given} {surname}|"
    "{title} {initial} {initial} {surname}",
    "date": "{month} {day} {year}|{month} {day}, {year}|{month} {day} {year}|{day} {month} {year}|"
    "{month} {day}/{small}|{month} {day}",
    "place": "{town}|{town} {state}|{town}, {state}|{number} {surname} {street} {town}",
    "letter": "{place} {date} {greeting} {opening}|{place}, {date} {name} {greeting}, {opening}|"
    "{date} {name} {rank} {place} {greeting}|{closing} {name}|{closing}, {name} {name} {place}|"
    "{closing} {name} {rank}|{record}|{name} {record} {date}",
}
_SURNAME = re.compile(
    r"\b(?:Mr|Mrs|Dr|General|Colonel|Captain|Senator)\.? ([A-Z][a-z]{2,})\b(?! [A-Z])"
)
_TOWN = re.compile(r"\b(?:at|in|near) ((?:New |St\. |Fort )?[A-Z][a-z]{3,})[,.;]")
_SLOT = re.compile(r"\{(\w+)\}")


def formulas(paragraphs: Iterable[str], count: int) -> Iterator[str]:
    """The people and places are those of the `paragraphs`, each about as often as any other."""
    text, rng = " ".join(paragraphs), random.Random(0)
    surnames, towns = (sorted(set(pattern.findall(text))) for pattern in (_SURNAME, _TOWN))
    common_towns = _TOWN.findall(text)

    def short_or_long(table: str) -> str:
        full, *short = rng.choice(table.split()).replace("_", " ").split("|")
        return rng.choice(short) + rng.choice(["", "."]) if short and rng.random() < 0.55 else full

    def day() -> str:
        number = rng.randint(1, 31)
        ending = {1: "st", 2: "nd d", 3: "rd d"}.get(number % 10 if number // 10 != 1 else 0, "th")
        return f"{number}{rng.choice(ending.split())}" if rng.random() < 0.6 else str(number)

    makers = {
        "month": lambda: short_or_long(_MONTHS),
        "state": lambda: short_or_long(_STATES),
        "given": lambda: short_or_long(_GIVEN_NAMES),
        "surname": lambda: rng.choice(surnames),
        "town": lambda: rng.choice(towns if rng.random() < 0.5 else common_towns),
        "initial": lambda: (
            rng.choice("AABBCCDEEFFGHHIJJJKLMMNOPRSSTVWW") + rng.choice(["", ".", "."])
        ),
        "day": day,
        "year": lambda: str(round(rng.triangular(1680, 1980, 1865))),
        "number": lambda: str(int(10 ** rng.uniform(0, 3.3))),
        "small": lambda: str(rng.randint(10, 99)),
        "digit": lambda: str(rng.randint(0, 11)),
    }

    def filled(slot: str) -> str:
        if slot in makers:
            return makers[slot]()
        return _SLOT.sub(lambda inner: filled(inner[1]), rng.choice(_PHRASES[slot].split("|")))

    return (filled("letter") for _ in range(count))

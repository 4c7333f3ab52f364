"""PAGE's names of languages, and their codes in ISO 639, which ALTO and the models use."""

import re

_TABLE = """
ab/abk=Abkhaz aa/aar=Afar af/afr=Afrikaans ak/aka=Akan sq/sqi/alb=Albanian am/amh=Amharic
ar/ara=Arabic an/arg=Aragonese hy/hye/arm=Armenian as/asm=Assamese av/ava=Avaric ae/ave=Avestan
ay/aym=Aymara az/aze=Azerbaijani bm/bam=Bambara ba/bak=Bashkir eu/eus/baq=Basque be/bel=Belarusian
bn/ben=Bengali bh/bih=Bihari bi/bis=Bislama bs/bos=Bosnian br/bre=Breton bg/bul=Bulgarian
my/mya/bur=Burmese yue=Cantonese ca/cat=Catalan ch/cha=Chamorro ce/che=Chechen ny/nya=Chichewa
zh/zho/chi=Chinese cv/chv=Chuvash kw/cor=Cornish co/cos=Corsican cr/cre=Cree hr/hrv=Croatian
cs/ces/cze=Czech da/dan=Danish dv/div=Divehi nl/nld/dut=Dutch dz/dzo=Dzongkha en/eng=English
eo/epo=Esperanto et/est=Estonian ee/ewe=Ewe fo/fao=Faroese fj/fij=Fijian fi/fin=Finnish
fr/fra/fre=French ff/ful=Fula gd/gla=Gaelic gl/glg=Galician lg/lug=Ganda ka/kat/geo=Georgian
de/deu/ger=German el/ell/gre=Greek gn/grn=Guaraní gu/guj=Gujarati ht/hat=Haitian ha/hau=Hausa
he/heb=Hebrew hz/her=Herero hi/hin=Hindi ho/hmo=Hiri_Motu hu/hun=Hungarian is/isl/ice=Icelandic
io/ido=Ido ig/ibo=Igbo id/ind=Indonesian ia/ina=Interlingua ie/ile=Interlingue iu/iku=Inuktitut
ik/ipk=Inupiaq ga/gle=Irish it/ita=Italian ja/jpn=Japanese jv/jav=Javanese kl/kal=Kalaallisut
kn/kan=Kannada kr/kau=Kanuri ks/kas=Kashmiri kk/kaz=Kazakh km/khm=Khmer ki/kik=Kikuyu
rw/kin=Kinyarwanda rn/run=Kirundi kv/kom=Komi kg/kon=Kongo ko/kor=Korean ku/kur=Kurdish
kj/kua=Kwanyama ky/kir=Kyrgyz lo/lao=Lao la/lat=Latin lv/lav=Latvian li/lim=Limburgish
ln/lin=Lingala lt/lit=Lithuanian lu/lub=Luba-Katanga lb/ltz=Luxembourgish mk/mkd/mac=Macedonian
mg/mlg=Malagasy ms/msa/may=Malay ml/mal=Malayalam mt/mlt=Maltese gv/glv=Manx mi/mri/mao=Māori
mr/mar=Marathi mh/mah=Marshallese mn/mon=Mongolian na/nau=Nauru nv/nav=Navajo ng/ndo=Ndonga
ne/nep=Nepali nd/nde=North_Ndebele se/sme=Northern_Sami no/nor=Norwegian nb/nob=Norwegian_Bokmål
nn/nno=Norwegian_Nynorsk ii/iii=Nuosu oc/oci=Occitan oj/oji=Ojibwe cu/chu=Old_Church_Slavonic
or/ori=Oriya om/orm=Oromo os/oss=Ossetian pi/pli=Pāli pa/pan=Panjabi ps/pus=Pashto
fa/fas/per=Persian pl/pol=Polish pt/por=Portuguese qu/que=Quechua ro/ron/rum=Romanian
rm/roh=Romansh ru/rus=Russian sm/smo=Samoan sg/sag=Sango sa/san=Sanskrit sc/srd=Sardinian
sr/srp=Serbian sn/sna=Shona sd/snd=Sindhi si/sin=Sinhala sk/slk/slo=Slovak sl/slv=Slovene
so/som=Somali nr/nbl=South_Ndebele st/sot=Southern_Sotho es/spa=Spanish su/sun=Sundanese
sw/swa=Swahili ss/ssw=Swati sv/swe=Swedish tl/tgl=Tagalog ty/tah=Tahitian tg/tgk=Tajik ta/tam=Tamil
tt/tat=Tatar te/tel=Telugu th/tha=Thai bo/bod/tib=Tibetan ti/tir=Tigrinya to/ton=Tonga
ts/tso=Tsonga tn/tsn=Tswana tr/tur=Turkish tk/tuk=Turkmen tw/twi=Twi ug/uig=Uighur uk/ukr=Ukrainian
ur/urd=Urdu uz/uzb=Uzbek ve/ven=Venda vi/vie=Vietnamese vo/vol=Volapük wa/wln=Walloon
cy/cym/wel=Welsh fy/fry=Western_Frisian wo/wol=Wolof xh/xho=Xhosa yi/yid=Yiddish yo/yor=Yoruba
za/zha=Zhuang zu/zul=Zulu
"""
_ROWS = [row.replace("_", " ").split("=") for row in _TABLE.split()]

LANGUAGE_NAMES = {codes.split("/")[0]: name for codes, name in _ROWS}
_CODES = {
    known: codes.split("/")[0] for codes, name in _ROWS for known in (*codes.split("/"), name)
} | {"Cambodian": "km", "Punjabi": "pa", "other": ""}


def language_code(stated: str | None) -> str:
    """`French`, `fre` and `fr` are all `fr`. Any other code, such as `de-AT`, stays as it is."""
    return _CODES.get(stated or "", stated or "")


def language_tag(stated: str) -> str:
    """The code as XML and HTML want it, or nothing if `stated` names no language."""
    code = _CODES.get(stated.title()) or language_code(stated)
    return code if re.fullmatch("[a-z]{2,3}(-[a-zA-Z0-9]{1,8})*", code) and code != "und" else ""

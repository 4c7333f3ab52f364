<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd">
  <Metadata>
    <Creator>hwr 0.2.0</Creator>
    <Created>2026-12-29T07:03:45+00:00</Created>
    <LastChange>2026-12-29T07:03:45+00:00</LastChange>
    <MetadataItem type="processingStep" name="model" value="general.hwr (en)"/>
    <MetadataItem type="imageProperties" name="relative path" value="letter.png"/>
    <MetadataItem type="imageProperties" name="page number" value="1"/>
  </Metadata>
  <Page imageFilename="letter.png" imageWidth="932" imageHeight="480" custom="hwr {status:in progress;}">
    <ReadingOrder>
      <OrderedGroup id="reading_order">
        <RegionRefIndexed index="0" regionRef="region1"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="region1" custom="structure {type:MainZone;}">
      <Coords points="839,216 776,358 704,368 114,360 98,357 94,215 94,182 98,108 116,104 142,101 743,101 798,108 839,183"/>
      <TextLine id="line1" primaryLanguage="English" custom="hwr {act:edited; by:Bea; time:2026-12-29T07:03:45+00:00; sum:afd31179;} textStyle {offset:0; length:5; strikethrough:true;}">
        <Coords points="98,108 113,107 116,104 140,103 142,101 146,101 151,106 221,108 326,107 331,102 340,102 346,107 403,107 407,104 412,102 418,107 460,107 466,101 467,101 473,107 620,106 625,101 627,101 633,106 736,106 741,101 743,101 749,106 798,108 798,143 787,143 782,148 774,148 769,142 763,142 761,144 758,143 756,142 754,143 739,143 738,145 732,145 730,143 719,143 717,141 714,143 701,143 699,141 692,141 690,143 684,143 675,152 668,152 657,142 653,142 651,143 638,143 636,141 618,141 611,145 602,145 596,141 587,141 585,143 572,141 570,143 567,143 565,141 563,143 556,143 554,141 535,141 534,143 522,143 521,145 515,145 513,143 508,143 506,145 499,145 497,143 453,143 451,142 431,141 429,143 421,144 420,142 412,142 410,144 385,144 383,142 375,142 374,144 353,144 352,142 346,142 344,144 335,144 333,142 329,142 322,149 313,142 306,144 293,143 291,144 287,143 284,144 265,142 263,144 239,144 236,143 225,154 219,154 210,144 201,144 199,142 195,144 184,143 182,142 171,142 170,143 157,143 155,141 125,142 120,146 114,146 109,142 98,143"/>
        <Baseline points="105,136 140,135 221,136 721,134 791,136"/>
        <TextEquiv>
          <Unicode>Madam, I</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="line2" primaryLanguage="English" custom="hwr {act:confirmed; by:Ada; time:2026-12-29T07:03:45+00:00; sum:cf95b436;}">
        <Coords points="94,182 166,181 175,174 182,181 245,181 252,174 256,173 263,181 302,181 304,179 311,179 315,181 322,173 331,181 416,181 423,174 425,174 432,181 442,174 449,181 458,181 460,179 467,179 471,181 477,175 482,175 488,181 521,181 530,173 537,181 693,181 703,174 710,180 716,174 721,174 728,181 771,182 780,173 784,175 791,182 839,183 839,216 815,216 806,225 802,225 800,226 795,224 785,215 776,215 774,217 771,215 730,214 728,216 725,216 721,214 717,218 712,218 708,214 699,216 697,214 693,214 690,218 684,218 681,214 646,214 642,216 638,214 622,214 620,216 609,216 607,214 603,216 596,216 594,214 591,214 589,216 578,216 576,214 565,214 563,216 559,214 552,214 550,216 545,216 543,214 504,214 502,216 495,216 493,214 466,214 464,216 454,216 453,214 440,214 436,218 434,218 429,214 420,214 418,216 412,216 410,214 405,214 403,216 399,216 397,214 394,214 392,216 383,216 379,214 357,214 355,216 352,214 348,214 346,216 339,216 337,214 309,214 307,216 298,215 296,214 289,214 287,215 282,215 280,214 267,214 265,216 261,214 252,214 250,216 247,216 245,214 228,214 217,225 214,225 212,227 206,225 195,214 173,214 168,218 166,218 162,214 94,215"/>
        <Baseline points="102,208 522,207 831,209"/>
        <Word id="line2_word1">
          <Coords points="109,178 179,178 179,213 109,213"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word2">
          <Coords points="184,191 231,191 231,222 184,222"/>
          <TextEquiv>
            <Unicode>my</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word3">
          <Coords points="242,177 370,177 370,212 242,212"/>
          <TextEquiv>
            <Unicode>brother</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word4">
          <Coords points="380,179 445,179 445,213 380,213"/>
          <TextEquiv>
            <Unicode>sold</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word5">
          <Coords points="452,179 509,179 509,213 452,213"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word6">
          <Coords points="519,179 627,179 627,214 519,214"/>
          <TextEquiv>
            <Unicode>horses</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word7">
          <Coords points="636,192 675,192 675,212 636,212"/>
          <TextEquiv>
            <Unicode>on</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line2_word8">
          <Coords points="683,177 825,177 825,223 683,223"/>
          <TextEquiv>
            <Unicode>Monday.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>and my brother sold the horses on Monday.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="line3" primaryLanguage="English" custom="hwr {act:read; by:general.hwr (en); sum:d8550167;}">
        <Coords points="98,253 114,253 120,247 122,247 127,252 133,247 136,247 140,250 142,250 146,246 149,246 155,252 177,252 184,245 190,245 197,252 234,252 236,250 241,250 243,252 276,251 280,247 285,247 289,251 326,252 331,246 337,246 342,252 346,252 352,246 357,246 363,252 401,252 407,246 409,246 416,251 456,251 462,246 467,246 473,251 488,252 495,244 502,244 510,251 579,252 589,245 596,245 603,252 666,252 671,246 677,246 682,252 684,252 684,289 583,289 579,292 576,292 572,288 489,288 486,292 484,292 480,288 449,288 346,289 269,288 219,289 210,298 208,298 199,289 136,289 135,291 129,291 125,289 114,291 113,290 98,290"/>
        <Baseline points="105,281 276,279 677,280"/>
        <Word id="line3_word1">
          <Coords points="112,251 163,251 163,288 112,288"/>
          <TextEquiv conf="0.9951">
            <Unicode>We</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word2">
          <Coords points="172,249 246,249 246,296 172,296"/>
          <TextEquiv conf="0.9916">
            <Unicode>kept</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word3">
          <Coords points="254,250 312,250 312,285 254,285"/>
          <TextEquiv conf="0.9967">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word4">
          <Coords points="323,251 387,251 387,285 323,285"/>
          <TextEquiv index="0" conf="0.8386">
            <Unicode>blue</Unicode>
          </TextEquiv>
          <TextEquiv index="1">
            <Unicode>bluebook</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word5">
          <Coords points="398,249 472,249 472,284 398,284"/>
          <TextEquiv index="0" conf="0.7461">
            <Unicode>book</Unicode>
          </TextEquiv>
          <TextEquiv index="1">
            <Unicode>bluebook</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word6">
          <Coords points="481,249 534,249 534,289 481,289"/>
          <TextEquiv conf="0.9963">
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word7">
          <Coords points="541,263 562,263 562,284 541,284"/>
          <TextEquiv conf="0.9972">
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="line3_word8">
          <Coords points="574,249 679,249 679,289 574,289"/>
          <TextEquiv index="0" conf="0.9971">
            <Unicode>friend</Unicode>
          </TextEquiv>
          <TextEquiv index="1">
            <Unicode>friend.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="0.9448">
          <Unicode>We kept the blue book for a friend</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
<!-- hwr checksum 64de76a76b589c77a85a -->

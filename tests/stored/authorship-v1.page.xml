<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd">
  <Metadata>
    <Creator>hwr 0.2.0</Creator>
    <Created>2026-12-29T07:06:51+00:00</Created>
    <LastChange>2026-12-29T07:06:51+00:00</LastChange>
    <MetadataItem type="processingStep" name="model" value="general"/>
    <MetadataItem type="imageProperties" name="relative path" value="scan.png"/>
    <MetadataItem type="imageProperties" name="page number" value="1"/>
  </Metadata>
  <Page imageFilename="scan.png" imageWidth="400" imageHeight="300" orientation="180" custom="hwr {status:done;}">
    <ReadingOrder>
      <OrderedGroup id="reading_order">
        <RegionRefIndexed index="0" regionRef="r1"/>
        <RegionRefIndexed index="1" regionRef="t"/>
        <RegionRefIndexed index="2" regionRef="c"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1" custom="structure {type:MainZone:column#1;}">
      <Coords points="0,0 399,0 399,299 0,299"/>
      <TextLine id="l1" custom="hwr {act:edited; by:Ada\u003a the elder; time:2026-01-31T09:30:00+00:00; sum:6de369fa;} structure {type:HeadingLine:title;} person {offset:5; length:8;}">
        <Coords points="20,20 380,20 380,60 20,60"/>
        <Baseline points="20,50 380,50"/>
        <TextEquiv>
          <Unicode>Dear Mr Hale,</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l2" custom="hwr {act:read; by:general; sum:2222de77;}" primaryLanguage="French">
        <Coords points="20,20 380,20 380,60 20,60"/>
        <Baseline points="20,50 380,50"/>
        <Word id="l2_word1">
          <Coords points="20,20 90,20 90,60 20,60"/>
          <TextEquiv conf="0.5000">
            <Unicode>il</Unicode>
          </TextEquiv>
        </Word>
        <Word id="l2_word2">
          <Coords points="100,20 380,20 380,60 100,60"/>
          <TextEquiv>
            <Unicode>pleut</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="0.7500">
          <Unicode>il pleut</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l3" custom="DoubtfulAlignment {value:true;} hwr {act:confirmed; by:Ada; time:2026-01-31T09:30:00+00:00; sum:e5db8e05;}">
        <Coords points="20,20 380,20 380,60 20,60"/>
        <Baseline points="20,50 380,50"/>
        <TextEquiv>
          <Unicode>kept as it was</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
    <TableRegion id="t">
      <Coords points="20,20 380,20 380,60 20,60"/>
      <TextRegion id="c">
        <Coords points="20,20 380,20 380,60 20,60"/>
        <Roles>
          <TableCellRole rowIndex="0" columnIndex="1" colSpan="2"/>
        </Roles>
        <TextLine id="l4">
          <Coords points="20,20 380,20 380,60 20,60"/>
          <Baseline points="20,50 380,50"/>
          <TextEquiv>
            <Unicode>a cell</Unicode>
          </TextEquiv>
        </TextLine>
      </TextRegion>
    </TableRegion>
  </Page>
</PcGts>
<!-- hwr checksum 1b2d9cd087e8ea2c3f08 -->

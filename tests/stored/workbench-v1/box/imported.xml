<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd">
  <Metadata>
    <Creator>hwr 0.2.0</Creator>
    <Created>2026-12-29T07:03:46+00:00</Created>
    <LastChange>2026-12-29T07:03:46+00:00</LastChange>
    <MetadataItem type="imageProperties" name="relative path" value="imported.png"/>
    <MetadataItem type="imageProperties" name="page number" value="1"/>
  </Metadata>
  <Page imageFilename="imported.png" imageWidth="932" imageHeight="480" custom="hwr {status:done;}">
    <ReadingOrder>
      <OrderedGroup id="reading_order">
        <RegionRefIndexed index="0" regionRef="r1"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1">
      <Coords points="0,0 399,0 399,299 0,299"/>
      <TextLine id="l1" custom="hwr {act:edited; by:Ada; time:2026-12-29T07:03:46+00:00; sum:edef8d68;}">
        <Coords points="112,105 761,105 761,150 112,150"/>
        <Baseline points="112,139 761,139"/>
        <TextEquiv>
          <Unicode>Typed over an import</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l2">
        <Coords points="113,176 679,176 679,223 113,223"/>
        <Baseline points="113,211 679,211"/>
        <TextEquiv>
          <Unicode>We kept the blue book for a friend</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l3">
        <Coords points="109,249 826,249 826,295 109,295"/>
        <Baseline points="109,283 826,283"/>
        <TextEquiv>
          <Unicode>and my brother sold the horses on Monday.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l4">
        <Coords points="114,321 785,321 785,367 114,367"/>
        <Baseline points="114,355 785,355"/>
        <TextEquiv>
          <Unicode>The captain found a letter in the garden,</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
<!-- hwr checksum 92baf9af10339093f0d1 -->

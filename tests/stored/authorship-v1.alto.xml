<?xml version='1.0' encoding='UTF-8'?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-3.xsd">
  <Description>
    <MeasurementUnit>pixel</MeasurementUnit>
    <sourceImageInformation>
      <fileName>scan.png</fileName>
      <fileIdentifier fileIdentifierLocation="relative path">scan.png</fileIdentifier>
    </sourceImageInformation>
    <Processing ID="recognition">
      <processingDateTime>2026-12-29T07:06:51+00:00</processingDateTime>
      <processingStepSettings>model: general</processingStepSettings>
      <processingSoftware>
        <softwareName>hwr</softwareName>
        <softwareVersion>0.2.0</softwareVersion>
      </processingSoftware>
    </Processing>
    <Processing ID="hwr_authors">
      <processingStepDescription>page hwr {status:done;}</processingStepDescription>
      <processingStepDescription>l1 hwr {act:edited; by:Ada\u003a the elder; time:2026-01-31T09:30:00+00:00; sum:6de369fa;} structure {type:HeadingLine:title;} person {offset:5; length:8;}</processingStepDescription>
      <processingStepDescription>l2 hwr {act:read; by:general; sum:2222de77;}</processingStepDescription>
      <processingStepDescription>l3 hwr {act:confirmed; by:Ada; time:2026-01-31T09:30:00+00:00; sum:e5db8e05;}</processingStepDescription>
      <processingStepDescription>c cell {rowIndex:0; columnIndex:1; colSpan:2;}</processingStepDescription>
    </Processing>
  </Description>
  <Tags>
    <OtherTag ID="tag1" LABEL="MainZone:column#1"/>
    <OtherTag ID="tag2" LABEL="HeadingLine:title"/>
    <OtherTag ID="tag3" LABEL="DoubtfulAlignment"/>
  </Tags>
  <Layout>
    <Page ID="page" PHYSICAL_IMG_NR="1" WIDTH="400" HEIGHT="300">
      <PrintSpace HPOS="0" VPOS="0" WIDTH="400" HEIGHT="300">
        <TextBlock ID="r1" TAGREFS="tag1" ROTATION="180.0" HPOS="0" VPOS="0" WIDTH="399" HEIGHT="299">
          <Shape>
            <Polygon POINTS="0 0 399 0 399 299 0 299"/>
          </Shape>
          <TextLine ID="l1" TAGREFS="tag2" BASELINE="20 50 380 50" CS="true" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
            <Shape>
              <Polygon POINTS="20 20 380 20 380 60 20 60"/>
            </Shape>
            <String ID="l1_text" CONTENT="Dear Mr Hale," HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40"/>
          </TextLine>
          <TextLine ID="l2" BASELINE="20 50 380 50" LANG="fr" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
            <Shape>
              <Polygon POINTS="20 20 380 20 380 60 20 60"/>
            </Shape>
            <String ID="l2_word1" CONTENT="il" WC="0.5000" HPOS="20" VPOS="20" WIDTH="70" HEIGHT="40"/>
            <SP/>
            <String ID="l2_word2" CONTENT="pleut" HPOS="100" VPOS="20" WIDTH="280" HEIGHT="40"/>
          </TextLine>
          <TextLine ID="l3" TAGREFS="tag3" BASELINE="20 50 380 50" CS="true" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
            <Shape>
              <Polygon POINTS="20 20 380 20 380 60 20 60"/>
            </Shape>
            <String ID="l3_text" CONTENT="kept as it was" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40"/>
          </TextLine>
        </TextBlock>
        <ComposedBlock ID="t" TYPE="table" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
          <Shape>
            <Polygon POINTS="20 20 380 20 380 60 20 60"/>
          </Shape>
          <TextBlock ID="c" ROTATION="180.0" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
            <Shape>
              <Polygon POINTS="20 20 380 20 380 60 20 60"/>
            </Shape>
            <TextLine ID="l4" BASELINE="20 50 380 50" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40">
              <Shape>
                <Polygon POINTS="20 20 380 20 380 60 20 60"/>
              </Shape>
              <String ID="l4_text" CONTENT="a cell" HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40"/>
            </TextLine>
          </TextBlock>
        </ComposedBlock>
      </PrintSpace>
    </Page>
  </Layout>
</alto>
<!-- hwr checksum 77242482a6f6de9ce6c0 -->
